find_path(BEAST_INCLUDE_DIR boost/beast.hpp REQUIRED)
add_library(beast INTERFACE)
target_include_directories(beast SYSTEM INTERFACE "${BEAST_INCLUDE_DIR}")

# What Node's objects are doing is read by the same code as in a traced process.
set(node_scripts "${PROJECT_SOURCE_DIR}/probes/node/js")
borescope_script(agent_script.cpp kAgentScript makeAgent "${node_scripts}/streams.js"
  "${node_scripts}/objects.js" js/agent.js)
borescope_library(inspector borescope_heap borescope_source borescope_trace beast)
target_sources(borescope_inspector PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/agent_script.cpp")
# Optimising Beast takes long and gains nothing.
set_source_files_properties(socket.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
