find_library(RUST_DEMANGLER absl_demangle_rust REQUIRED)

# This library is loaded into traced processes, so what needs libdwarf or WABT is in the folders
# below. A probe uses nothing of function_names.cpp, and so does not load the demangler.
borescope_library(wasm borescope_base)
target_link_libraries(borescope_wasm PRIVATE "-Wl,--push-state,--as-needed,${RUST_DEMANGLER},--pop-state")
add_subdirectory(dwarf)
add_subdirectory(source)
