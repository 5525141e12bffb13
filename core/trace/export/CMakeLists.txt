borescope_library(trace_export borescope_base)
target_compile_definitions(borescope_trace_export PRIVATE BORESCOPE_VERSION="${PROJECT_VERSION}")
