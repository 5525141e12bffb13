# An ordinary build has borescope-fuzz. It knows of the sanitized targets so that they can be linted,
# and only a build with BORESCOPE_FUZZ links them.
add_subdirectory(generator)
add_subdirectory(support)

# The files of core/wasm that decide a verdict.
set(BORESCOPE_DECODER_SOURCES byte_reader.cpp decoder.cpp function_validator.cpp instruction.cpp
  section_decoder.cpp segment_sections.cpp skim.cpp type_registry.cpp type_section.cpp
  typing_control.cpp typing_references.cpp typing_rules.cpp)
if(NOT BORESCOPE_FUZZ)
  add_subdirectory(structure)
  add_subdirectory(program)
  add_subdirectory(mutants)
endif()

add_executable(fuzz_tool EXCLUDE_FROM_ALL tool.cpp)
borescope_defaults(fuzz_tool)
target_link_libraries(fuzz_tool PRIVATE borescope_fuzz_support borescope_wasm_source)
target_precompile_headers(fuzz_tool REUSE_FROM core_headers)

set(BORESCOPE_FUZZ_V8 "${V8_PREFIX}" CACHE PATH "The Node installation that the fuzzers compare with")
file(GLOB fuzzed_v8 "${BORESCOPE_FUZZ_V8}/lib/libnode.so.*")
add_library(borescope_fuzz_v8 STATIC EXCLUDE_FROM_ALL v8/engine.cpp)
borescope_defaults(borescope_fuzz_v8)
target_compile_options(borescope_fuzz_v8 PRIVATE -fno-rtti)
target_include_directories(borescope_fuzz_v8 SYSTEM PRIVATE "${BORESCOPE_FUZZ_V8}/include/node")
target_link_libraries(borescope_fuzz_v8 PRIVATE ${fuzzed_v8})

# borescope_fuzz_target(NAME [LIBRARY...]): the program fuzz_NAME, from targets/NAME.cpp.
function(borescope_fuzz_target name)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL targets/${name}.cpp)
  borescope_defaults(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE borescope_fuzz_support ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_precompile_headers(fuzz_${name} REUSE_FROM core_headers)
endfunction()

borescope_fuzz_target(decode borescope_wasm_source)
borescope_fuzz_target(streaming borescope_fuzz_v8)
borescope_fuzz_target(execute borescope_fuzz_v8 borescope_interp)
borescope_fuzz_target(debugger borescope_debug)
borescope_fuzz_target(prompt borescope_prompt)
borescope_fuzz_target(dwarf borescope_prompt)
borescope_fuzz_target(rewriter borescope_recording)
borescope_fuzz_target(recording borescope_recording borescope_interp)
borescope_fuzz_target(trace borescope_playback borescope_diagnose)
borescope_fuzz_target(spool borescope_diagnose borescope_record)
borescope_fuzz_target(host_log borescope_playback)
