if(NOT BORESCOPE_PROBES)
  return()
endif()
add_test(NAME debug_adapter COMMAND "${V8_NODE_EXECUTABLE}" --test --test-reporter=spec
  "${CMAKE_CURRENT_SOURCE_DIR}/adapter.test.mjs")
set_tests_properties(debug_adapter PROPERTIES ENVIRONMENT "BORESCOPE=$<TARGET_FILE:borescope>")
