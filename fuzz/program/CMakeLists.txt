# borescope-fuzz: libFuzzer, with a copy of the decoder that tells it which branches ran.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} --rtlib=compiler-rt --print-libgcc-file-name
  OUTPUT_VARIABLE builtins OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
string(REPLACE builtins fuzzer_no_main libfuzzer "${builtins}")
find_library(CAPSTONE_LIBRARY capstone)
if(NOT libfuzzer MATCHES fuzzer_no_main OR NOT EXISTS "${libfuzzer}" OR NOT CAPSTONE_LIBRARY
    OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  message(STATUS "borescope-fuzz is not built: it needs x86-64, Clang's libFuzzer and Capstone")
  return()
endif()
find_path(CAPSTONE_INCLUDE_DIR capstone/capstone.h REQUIRED)

list(TRANSFORM BORESCOPE_DECODER_SOURCES PREPEND "${PROJECT_SOURCE_DIR}/core/wasm/"
  OUTPUT_VARIABLE decoder_sources)
add_library(guiding_decoder OBJECT ${decoder_sources})
target_compile_options(guiding_decoder PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table
  "-fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/fuzz/unguided.txt")
set_source_files_properties("${PROJECT_SOURCE_DIR}/core/wasm/skim.cpp" PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(guiding_decoder PRIVATE borescope_base)

borescope_script(driver.cpp kFuzzDriver serve ../subjects/driver.js)
file(GLOB sources CONFIGURE_DEPENDS *.cpp ../subjects/*.cpp)
list(FILTER sources EXCLUDE REGEX breakpoints.cpp)
add_executable(borescope-fuzz ${sources} "${CMAKE_CURRENT_BINARY_DIR}/driver.cpp")
target_include_directories(borescope-fuzz SYSTEM PRIVATE "${CAPSTONE_INCLUDE_DIR}")
# The objects of the guiding decoder come first, and so take the place of the library's.
target_link_libraries(borescope-fuzz PRIVATE guiding_decoder borescope_fuzz_structure
  borescope_wasm_source "${libfuzzer}" "${CAPSTONE_LIBRARY}" ${CMAKE_DL_LIBS})

foreach(target IN ITEMS guiding_decoder borescope-fuzz)
  borescope_defaults(${target})
  target_precompile_headers(${target} REUSE_FROM core_headers)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endforeach()

add_library(fuzz-breakpoints MODULE ../subjects/breakpoints.cpp)
borescope_in_process(fuzz-breakpoints)
set_target_properties(fuzz-breakpoints PROPERTIES PREFIX "")
# A subject may need a newer or an older C++ library than ours.
target_link_options(fuzz-breakpoints PRIVATE -nostdlib++ LINKER:--as-needed)
add_dependencies(borescope-fuzz fuzz-breakpoints)
