# The settings that every target shares.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The build tree has the layout of an installation, so programs find each other the same way.
if(BORESCOPE_TOOLS)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/borescope")
endif()

set(BORESCOPE_WARNINGS -Wall -Wextra -Wno-missing-field-initializers)
# Another project's compiler may know warnings that ours does not.
if(BORESCOPE_TOOLS AND PROJECT_IS_TOP_LEVEL)
  list(APPEND BORESCOPE_WARNINGS -Werror)
endif()

function(borescope_defaults target)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
  target_compile_options(${target} PRIVATE ${BORESCOPE_WARNINGS})
endfunction()

# Parsing the standard headers takes longer than compiling most files, so targets share them
# precompiled. That needs the same code model and threading flags everywhere.
set(CMAKE_CXX_COMPILE_OPTIONS_PIE -fPIC)
add_compile_options(-pthread)
set(BORESCOPE_COMMON_HEADERS
  <algorithm> <array> <chrono> <expected> <filesystem> <fstream> <functional> <map> <memory>
  <optional> <ranges> <set> <span> <string> <unordered_map> <unordered_set> <variant> <vector>
  <fmt/format.h> <nlohmann/json.hpp>)

# borescope_precompile(NAME HEADER...): the target NAME, for target_precompile_headers(REUSE_FROM).
function(borescope_precompile name)
  find_package(fmt REQUIRED GLOBAL)
  find_package(nlohmann_json 3 REQUIRED GLOBAL)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} STATIC "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  target_precompile_headers(${name} PRIVATE ${BORESCOPE_COMMON_HEADERS} ${ARGN})
  target_link_libraries(${name} PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
  add_dependencies(precompiled_headers ${name})
endfunction()

# borescope_library(NAME [LIBRARY...]): the static library borescope_NAME, from this folder's sources.
function(borescope_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(borescope_${name} STATIC ${sources})
  target_link_libraries(borescope_${name} PUBLIC ${ARGN})
  target_precompile_headers(borescope_${name} REUSE_FROM core_headers)
  borescope_defaults(borescope_${name})
endfunction()

# For code that is loaded into other people's processes, and built by their compilers.
function(borescope_in_process target)
  borescope_defaults(${target})
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20)
  target_compile_options(${target} PRIVATE -fno-rtti -fno-exceptions)
endfunction()

# borescope_host_library(NAME SOURCE...): Borescope::NAME, which a host links. It holds the recorder
# and the C API, so that it is one file.
function(borescope_host_library name)
  set(target borescope_${name})
  add_library(${target} ${ARGN} $<TARGET_OBJECTS:borescope_record> $<TARGET_OBJECTS:borescope_c_api>)
  add_library(Borescope::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} CXX_STANDARD 20)
  target_compile_options(${target} PRIVATE ${BORESCOPE_WARNINGS} -fno-rtti -fno-exceptions)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}"
    PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/probes/include>")
  target_link_libraries(${target} PRIVATE -pthread ${CMAKE_DL_LIBS})
  # The recorder runs when a thread exits, so dlclose must not unmap whatever holds it.
  if(BUILD_SHARED_LIBS)
    target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  else()
    target_link_options(${target} INTERFACE LINKER:-z,nodelete)
  endif()
endfunction()

# borescope_script(OUTPUT SYMBOL ENTRY FILE...): a C++ file that holds the JavaScript FILEs, joined
# into one expression whose value is their function ENTRY.
function(borescope_script output symbol entry)
  set(script "(() => {\n'use strict';\n")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    file(READ ${file} part)
    string(APPEND script "${part}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  string(APPEND script "return ${entry};\n})()")
  file(CONFIGURE OUTPUT ${output} @ONLY
    CONTENT "extern const char @symbol@[] = R\"script(@script@)script\";\n")
endfunction()

# borescope_bundle(OUTPUT SYMBOL ENTRY PLATFORM PARAMETERS): a C++ file that holds the module ENTRY and
# all that it imports, as a function of PARAMETERS that returns its export `recorder`.
function(borescope_bundle output symbol entry platform parameters)
  find_program(ESBUILD esbuild REQUIRED)
  cmake_path(ABSOLUTE_PATH entry NORMALIZE)
  file(GLOB_RECURSE modules CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/probes/wasm/js/*")
  add_custom_command(OUTPUT ${output} DEPENDS ${modules} VERBATIM
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMAND "${ESBUILD}" "${entry}" --bundle --format=iife --global-name=bundle --log-level=warning
      --platform=${platform} "--outfile=${CMAKE_CURRENT_BINARY_DIR}/${output}"
      "--banner:js=extern const char ${symbol}[] = R\"script((function (${parameters}) {"
      "--footer:js=return bundle.recorder$<SEMICOLON> }))script\"$<SEMICOLON>")
endfunction()
