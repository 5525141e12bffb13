if(NOT BORESCOPE_PROBES)
  return()
endif()
foreach(name IN ITEMS adapter findings)
  add_test(NAME editors_${name} COMMAND "${V8_NODE_EXECUTABLE}" --test --test-reporter=spec
    --test-timeout=300000 --test-force-exit "${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs")
  set_tests_properties(editors_${name} PROPERTIES ENVIRONMENT "BORESCOPE=$<TARGET_FILE:borescope>")
endforeach()
