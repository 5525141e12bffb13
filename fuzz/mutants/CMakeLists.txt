# fuzz_mutants, for `./dev fuzz mutants`: a copy of the decoder whose checks can be turned off.
list(TRANSFORM BORESCOPE_DECODER_SOURCES PREPEND "${PROJECT_SOURCE_DIR}/core/wasm/"
  OUTPUT_VARIABLE originals)
list(TRANSFORM BORESCOPE_DECODER_SOURCES PREPEND core/wasm/ OUTPUT_VARIABLE copies)
list(TRANSFORM copies PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")
list(APPEND originals "${PROJECT_SOURCE_DIR}/core/wasm/utf8.h")
add_custom_command(OUTPUT ${copies} checks.cpp
  COMMAND "${V8_NODE_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/add_switches.mjs" . ${originals}
  DEPENDS add_switches.mjs ${originals} VERBATIM)

add_library(switched_decoder OBJECT EXCLUDE_FROM_ALL ${copies} checks.cpp)
target_include_directories(switched_decoder PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
# An index that is out of range then ends the process, as it does in the sanitized targets.
target_compile_definitions(switched_decoder PRIVATE _GLIBCXX_ASSERTIONS)
target_compile_options(switched_decoder PRIVATE -O1)
target_link_libraries(switched_decoder PRIVATE borescope_base)
set_target_properties(switched_decoder PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/core/wasm/skim.cpp" PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(fuzz_mutants EXCLUDE_FROM_ALL notice.cpp)
borescope_defaults(fuzz_mutants)
target_precompile_headers(fuzz_mutants REUSE_FROM core_headers)
target_link_libraries(fuzz_mutants PRIVATE switched_decoder borescope_fuzz_structure)
