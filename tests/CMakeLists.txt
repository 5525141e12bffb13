find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

add_subdirectory(support)
borescope_precompile(test_headers <gtest/gtest.h> <gmock/gmock.h>)
target_link_libraries(test_headers PRIVATE GTest::gmock)
target_compile_options(test_headers PRIVATE -O0)

# borescope_test_run(NAME PROGRAM [OPTION...]): `./dev skipped` reads the results that it leaves.
function(borescope_test_run name program)
  add_test(NAME ${name} COMMAND ${program} --gtest_brief=1
    "--gtest_output=json:${PROJECT_BINARY_DIR}/tests/results/${name}.json" ${ARGN})
endfunction()

# borescope_test(NAME [LIBRARY...]): the GoogleTest program NAME_test, from this folder's *_test.cpp.
function(borescope_test name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_test ${sources})
  borescope_defaults(${name}_test)
  target_link_libraries(${name}_test PRIVATE borescope_test_support GTest::gmock_main ${ARGN})
  # Optimising test code would double the time that it takes to build.
  target_compile_options(${name}_test PRIVATE -O0)
  target_precompile_headers(${name}_test REUSE_FROM test_headers)
  borescope_test_run(${name} ${name}_test)
endfunction()

# borescope_bench(NAME [LIBRARY...]): the program NAME_bench, which `./dev bench` builds and runs.
add_custom_target(benchmarks)
function(borescope_bench name)
  add_executable(${name}_bench EXCLUDE_FROM_ALL ${name}_bench.cpp)
  borescope_defaults(${name}_bench)
  target_link_libraries(${name}_bench PRIVATE borescope_test_support ${ARGN})
  target_precompile_headers(${name}_bench REUSE_FROM core_headers)
  add_dependencies(benchmarks ${name}_bench)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt bench/*/CMakeLists.txt)
list(FILTER suites EXCLUDE REGEX "/support/CMakeLists.txt$")
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
