find_package(libdwarf REQUIRED GLOBAL)

borescope_library(dwarf borescope_wasm)
target_link_libraries(borescope_dwarf PRIVATE libdwarf::dwarf)
