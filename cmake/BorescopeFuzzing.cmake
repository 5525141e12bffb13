# Instruments the whole build for fuzz/fuzz.sh.

option(BORESCOPE_FUZZ_COVERAGE "Count executed lines, in place of running the sanitizers" OFF)

if(BORESCOPE_FUZZ_COVERAGE)
  add_compile_options(-fprofile-instr-generate -fcoverage-mapping
                      "-fprofile-list=${PROJECT_SOURCE_DIR}/fuzz/counted.txt")
  add_link_options(-fprofile-instr-generate)
else()
  # V8 has no type information for the vptr check.
  set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=vptr,function)
  add_compile_options(${sanitizers} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
                      "-fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/fuzz/unguided.txt")
  add_link_options(${sanitizers})
endif()
