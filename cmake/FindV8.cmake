# Finds a shared V8 in a Node installation, and defines V8::headers and V8::V8.
# Set V8_ROOT to choose the installation.

find_path(V8_INCLUDE_DIR v8-platform.h PATH_SUFFIXES node v8)
get_filename_component(V8_PREFIX "${V8_INCLUDE_DIR}/../.." ABSOLUTE)

# libnode has no unversioned link for find_library to see.
file(GLOB V8_LIBRARY "${V8_PREFIX}/lib/libnode.so.*")
set(V8_NODE_EXECUTABLE "${V8_PREFIX}/bin/node")

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(V8 REQUIRED_VARS V8_LIBRARY V8_INCLUDE_DIR)

if(V8_FOUND AND NOT TARGET V8::V8)
  add_library(V8::headers INTERFACE IMPORTED)
  target_include_directories(V8::headers INTERFACE "${V8_INCLUDE_DIR}")
  add_library(V8::V8 SHARED IMPORTED)
  set_target_properties(V8::V8 PROPERTIES IMPORTED_LOCATION "${V8_LIBRARY}")
  target_link_libraries(V8::V8 INTERFACE V8::headers)
endif()
