find_package(ZLIB REQUIRED)
add_subdirectory(export)
borescope_library(trace borescope_base borescope_trace_export ZLIB::ZLIB)
