if(NOT BORESCOPE_PROBES)
  return()
endif()

add_executable(linked_host linked_host.cpp)
borescope_defaults(linked_host)
target_link_options(linked_host PRIVATE LINKER:--build-id)
# With RTTI and exceptions, which the library is built without.
target_compile_options(linked_host PRIVATE -O0)
target_link_libraries(linked_host PRIVATE Borescope::probe V8::V8)

# It links the collector and nothing of ours.
find_library(BDWGC_LIBRARY gc REQUIRED)
add_executable(collected_host collected_host.cpp)
borescope_defaults(collected_host)
target_compile_options(collected_host PRIVATE -O0)
target_link_libraries(collected_host PRIVATE "${BDWGC_LIBRARY}")

# The tests build the example as a project of its own. This target is for the linter.
add_executable(example EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/probes/example/main.cpp")
borescope_defaults(example)
target_link_libraries(example PRIVATE Borescope::probe V8::V8)

borescope_test(embedding borescope_trace)
set_target_properties(embedding_test PROPERTIES UNITY_BUILD ON)
target_compile_definitions(embedding_test PRIVATE CMAKE="${CMAKE_COMMAND}"
  COMPILER="${CMAKE_CXX_COMPILER}" V8_PREFIX="${V8_PREFIX}")
add_dependencies(embedding_test borescope borescope_timeline preload node_probes linked_host collected_host)
# Building whole projects takes longer than all the rest, so it runs beside them.
set_tests_properties(embedding PROPERTIES ENVIRONMENT GTEST_FILTER=-OutsideProject.*)
borescope_test_run(outside_projects embedding_test --gtest_filter=OutsideProject.*)

if(BORESCOPE_GUI)
  add_test(NAME installation COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/installation.sh" "${PROJECT_BINARY_DIR}")
  set_tests_properties(installation PROPERTIES SKIP_RETURN_CODE 77)
endif()
