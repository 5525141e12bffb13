borescope_test(wasi)
add_dependencies(wasi_test borescope)
