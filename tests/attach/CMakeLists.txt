if(NOT BORESCOPE_PROBES)
  return()
endif()

borescope_test(attach)
add_dependencies(attach_test borescope borescope-shell preload node_probes)
# It starts hundreds of processes, and waits out several time limits.
set_tests_properties(attach PROPERTIES TIMEOUT 1500)
