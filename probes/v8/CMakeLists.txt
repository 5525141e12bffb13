borescope_script(context_hooks.cpp kContextHooksScript installContextHooks js/intercept.js
  js/self_check.js js/context.js)
file(GLOB sources CONFIGURE_DEPENDS *.cpp "${PROJECT_SOURCE_DIR}/core/heap/*.cpp"
  "${PROJECT_SOURCE_DIR}/probes/wasm/*.cpp")
set(BORESCOPE_PROBE_SOURCES ${sources} "${CMAKE_CURRENT_BINARY_DIR}/context_hooks.cpp" PARENT_SCOPE)

# The library that embedders link.
borescope_host_library(probe ${sources} "${CMAKE_CURRENT_BINARY_DIR}/context_hooks.cpp")
set_target_properties(borescope_probe PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_features(borescope_probe INTERFACE cxx_std_20)
target_link_libraries(borescope_probe PUBLIC ${BORESCOPE_V8_TARGET})
# Stacks are recognised fastest by their chain of frame pointers, which runs through the probe too.
target_compile_options(borescope_probe PRIVATE -fno-omit-frame-pointer)
