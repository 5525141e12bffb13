# Finds V8's headers, as V8::headers, and the engine, as V8::V8. That is required only with the
# component `library`.
#
# V8_ROOT or V8_INCLUDE_DIR chooses the V8. V8_DEFINITIONS lists the macros that it was built with
# and that change its headers, such as V8_COMPRESS_POINTERS. V8_LIBRARY lists the engine's files, and
# defaults to the libnode beside the headers.

set(V8_DEFINITIONS "" CACHE STRING "The macros that V8 was built with")
find_path(V8_INCLUDE_DIR v8-platform.h PATH_SUFFIXES node v8)

if(EXISTS "${V8_INCLUDE_DIR}/v8-version.h")
  file(STRINGS "${V8_INCLUDE_DIR}/v8-version.h" V8_VERSION
    REGEX "^#define V8_(MAJOR_VERSION|MINOR_VERSION|BUILD_NUMBER|PATCH_LEVEL) ")
  list(TRANSFORM V8_VERSION REPLACE "^.* " "")
  list(JOIN V8_VERSION . V8_VERSION)

  get_filename_component(V8_PREFIX "${V8_INCLUDE_DIR}/../.." ABSOLUTE)
  set(V8_LIBRARIES "${V8_LIBRARY}")
  if(NOT V8_LIBRARIES)
    # libnode has no unversioned link for find_library to see.
    file(GLOB V8_LIBRARIES "${V8_PREFIX}/lib/libnode.so.*")
  endif()
  set(V8_NODE_EXECUTABLE "${V8_PREFIX}/bin/node")
  if(V8_LIBRARIES)
    set(V8_library_FOUND TRUE)
  endif()
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(V8 REQUIRED_VARS V8_INCLUDE_DIR V8_VERSION VERSION_VAR V8_VERSION
  HANDLE_COMPONENTS
  REASON_FAILURE_MESSAGE "V8_INCLUDE_DIR names the folder that holds v8.h, and V8_LIBRARY the engine.")

if(V8_FOUND AND NOT TARGET V8::headers)
  add_library(V8::headers INTERFACE IMPORTED GLOBAL)
  target_include_directories(V8::headers INTERFACE "${V8_INCLUDE_DIR}")
  target_compile_definitions(V8::headers INTERFACE ${V8_DEFINITIONS})
endif()
if(V8_FOUND AND V8_library_FOUND AND NOT TARGET V8::V8)
  add_library(V8::V8 INTERFACE IMPORTED GLOBAL)
  target_link_libraries(V8::V8 INTERFACE V8::headers ${V8_LIBRARIES})
endif()
