borescope_script(context_hooks.cpp kContextHooksScript installContextHooks js/intercept.js js/context.js)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(BORESCOPE_PROBE_SOURCES ${sources} "${CMAKE_CURRENT_BINARY_DIR}/context_hooks.cpp" PARENT_SCOPE)

# The library that embedders link.
add_library(borescope_probe ${sources} "${CMAKE_CURRENT_BINARY_DIR}/context_hooks.cpp")
borescope_in_process(borescope_probe)
set_target_properties(borescope_probe PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(borescope_probe PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/probes/include>")
target_link_libraries(borescope_probe PUBLIC V8::headers PRIVATE borescope_record ${CMAKE_DL_LIBS})
