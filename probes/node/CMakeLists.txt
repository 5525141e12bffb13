set(BORESCOPE_OTHER_NODES "" CACHE STRING "Installations of other Nodes, to build a probe for each")

borescope_script(node_hooks.cpp kNodeHooksScript installNodeHooks ../v8/js/intercept.js js/host.js
  js/process.js js/emitters.js js/requests.js js/arrivals.js js/timers.js js/test_runners.js js/stops.js
  js/streams.js js/objects.js js/handles.js js/counts.js js/workers.js js/install.js)
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/node_hooks.cpp"
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
configure_file(register.cjs "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/register.cjs" COPYONLY)

# One library for each V8 is both Node's addon and what the preload loads. V8's symbols are left for
# the host to supply, and it brings its own C++ library, since the host's may be older.
add_custom_target(node_probes)
foreach(prefix IN LISTS V8_PREFIX BORESCOPE_OTHER_NODES)
  # A Node that is not installed yet gets its probe in the first build after it is.
  file(GLOB header CONFIGURE_DEPENDS "${prefix}/include/node/v8-version.h")
  if(NOT header)
    message(WARNING "${prefix} holds no Node, so that version will run untraced")
    continue()
  endif()
  file(READ "${header}" header)
  string(REGEX MATCH "V8_MAJOR_VERSION ([0-9]+).*V8_MINOR_VERSION ([0-9]+)" _ "${header}")
  set(probe probe-v8-${CMAKE_MATCH_1}.${CMAKE_MATCH_2})
  add_library(${probe} MODULE addon.cpp bindings.cpp loop_probe.cpp node_host.cpp ../preload/hooks.cpp
    "${CMAKE_CURRENT_BINARY_DIR}/node_hooks.cpp" ${BORESCOPE_PROBE_SOURCES})
  borescope_in_process(${probe})
  set_target_properties(${probe} PROPERTIES PREFIX "" UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    SKIP_BUILD_RPATH ON)
  target_include_directories(${probe} PRIVATE ../include)
  target_include_directories(${probe} SYSTEM BEFORE PRIVATE "${prefix}/include/node" "${prefix}/include")
  # AArch64 has TLS descriptors without being asked, and Clang refuses the option there.
  target_compile_options(${probe} PRIVATE
    $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mtls-dialect=gnu2> -fno-omit-frame-pointer)
  target_link_libraries(${probe} PRIVATE borescope_record ${CMAKE_DL_LIBS})
  target_link_options(${probe} PRIVATE -static-libstdc++ -static-libgcc
    "LINKER:--as-needed,--gc-sections,-z,nodelete,-z,lazy"
    "LINKER:--version-script=${PROJECT_SOURCE_DIR}/probes/preload/exports.map")
  add_dependencies(node_probes ${probe})
endforeach()

# The Node that `borescope run SCRIPT` uses.
file(CREATE_LINK "${V8_NODE_EXECUTABLE}" "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/node" SYMBOLIC)
