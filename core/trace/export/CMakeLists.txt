find_package(zstd REQUIRED GLOBAL)
borescope_library(trace_export borescope_base borescope_record borescope_recording zstd::libzstd)
target_compile_definitions(borescope_trace_export PRIVATE BORESCOPE_VERSION="${PROJECT_VERSION}")
