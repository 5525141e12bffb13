if(BORESCOPE_PROBES AND BORESCOPE_GUI)
  add_test(NAME npm_packages COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/npm.sh" "${PROJECT_BINARY_DIR}")
  set_tests_properties(npm_packages PROPERTIES SKIP_RETURN_CODE 77)
endif()
