find_path(BDWGC_INCLUDE_DIR gc/gc.h REQUIRED)

# The collector's functions are looked up in the host. With a C++ library of its own, the probe
# keeps clear of a host's `operator new`, which may allocate from the collector.
add_library(probe-bdwgc MODULE collections.cpp)
borescope_in_process(probe-bdwgc)
set_target_properties(probe-bdwgc PROPERTIES PREFIX "" SKIP_BUILD_RPATH ON)
target_include_directories(probe-bdwgc SYSTEM PRIVATE "${BDWGC_INCLUDE_DIR}")
target_link_libraries(probe-bdwgc PRIVATE borescope_timeline)
target_link_options(probe-bdwgc PRIVATE -static-libstdc++ -static-libgcc
  "LINKER:--as-needed,--gc-sections,--no-undefined,--exclude-libs,ALL,-z,nodelete")

target_sources(preload PRIVATE shim.cpp)
add_dependencies(preload probe-bdwgc)
