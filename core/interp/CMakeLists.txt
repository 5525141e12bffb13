borescope_library(interp borescope_wasm)
# WebAssembly rounds after every operation, and has no errno.
target_compile_options(borescope_interp PRIVATE -ffp-contract=off)
