# This library is loaded into traced processes, so it knows neither the interpreter nor traces.
borescope_library(recording borescope_wasm)
