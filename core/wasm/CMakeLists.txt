# This library is loaded into traced processes, so what needs libdwarf or WABT is in source/.
borescope_library(wasm borescope_base)
add_subdirectory(source)
