borescope_test(base)
