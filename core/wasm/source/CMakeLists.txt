# WABT's own package would link OpenSSL, which its assembler does not use.
find_library(WABT_LIBRARY wabt REQUIRED)
find_path(WABT_INCLUDE_DIR wabt/wast-parser.h REQUIRED)

borescope_library(wasm_source borescope_dwarf)
target_link_libraries(borescope_wasm_source PRIVATE "${WABT_LIBRARY}")
target_include_directories(borescope_wasm_source SYSTEM PRIVATE "${WABT_INCLUDE_DIR}")
