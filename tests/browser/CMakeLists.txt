borescope_test(browser)
add_dependencies(browser_test borescope)
