if(NOT BORESCOPE_PROBES)
  return()
endif()

# It links V8 and nothing of ours, so it is traced by preloading.
add_executable(mistaken_host mistaken_host.cpp)
borescope_defaults(mistaken_host)
target_compile_options(mistaken_host PRIVATE -O0 -fno-rtti)
target_link_libraries(mistaken_host PRIVATE V8::V8)

borescope_test(hangs)
add_dependencies(hangs_test borescope borescope-shell preload node_probes mistaken_host)

# Its hundreds of runs go in parts, which ctest spreads over the cores.
set(parts 4)
set_tests_properties(hangs PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=${parts};GTEST_SHARD_INDEX=0")
foreach(part RANGE 1 3)
  borescope_test_run(hangs_${part} hangs_test)
  set_tests_properties(hangs_${part} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=${parts};GTEST_SHARD_INDEX=${part}")
endforeach()
