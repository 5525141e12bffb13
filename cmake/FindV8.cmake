# Finds V8's headers, as V8::headers, and the shared V8 of a Node installation, as V8::V8. That is
# required only with the component `library`.
#
# V8_ROOT or V8_INCLUDE_DIR chooses the V8. V8_DEFINITIONS lists the macros that it was built with
# and that change its headers, such as V8_COMPRESS_POINTERS.

set(V8_DEFINITIONS "" CACHE STRING "The macros that V8 was built with")
find_path(V8_INCLUDE_DIR v8-platform.h PATH_SUFFIXES node v8)

if(EXISTS "${V8_INCLUDE_DIR}/v8-version.h")
  file(STRINGS "${V8_INCLUDE_DIR}/v8-version.h" V8_VERSION
    REGEX "^#define V8_(MAJOR_VERSION|MINOR_VERSION|BUILD_NUMBER|PATCH_LEVEL) ")
  list(TRANSFORM V8_VERSION REPLACE "^.* " "")
  list(JOIN V8_VERSION . V8_VERSION)

  get_filename_component(V8_PREFIX "${V8_INCLUDE_DIR}/../.." ABSOLUTE)
  # libnode has no unversioned link for find_library to see.
  file(GLOB V8_LIBRARY "${V8_PREFIX}/lib/libnode.so.*")
  set(V8_NODE_EXECUTABLE "${V8_PREFIX}/bin/node")
  if(V8_LIBRARY)
    set(V8_library_FOUND TRUE)
  endif()
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(V8 REQUIRED_VARS V8_INCLUDE_DIR V8_VERSION VERSION_VAR V8_VERSION
  HANDLE_COMPONENTS REASON_FAILURE_MESSAGE "Set V8_INCLUDE_DIR to the folder that holds v8.h.")

if(V8_FOUND AND NOT TARGET V8::headers)
  add_library(V8::headers INTERFACE IMPORTED GLOBAL)
  target_include_directories(V8::headers INTERFACE "${V8_INCLUDE_DIR}")
  target_compile_definitions(V8::headers INTERFACE ${V8_DEFINITIONS})
endif()
if(V8_FOUND AND V8_library_FOUND AND NOT TARGET V8::V8)
  add_library(V8::V8 SHARED IMPORTED GLOBAL)
  set_target_properties(V8::V8 PROPERTIES IMPORTED_LOCATION "${V8_LIBRARY}")
  target_link_libraries(V8::V8 INTERFACE V8::headers)
endif()
