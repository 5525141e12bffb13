borescope_bundle(recorder_script.cpp kPageRecorderScript "${PROJECT_SOURCE_DIR}/probes/wasm/js/page/main.js"
  browser link)
borescope_script(prelude_script.cpp kPreludeScript prepareRealm js/prelude.js)
borescope_library(browser borescope_inspector borescope_recording beast)
target_sources(borescope_browser PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/recorder_script.cpp"
  "${CMAKE_CURRENT_BINARY_DIR}/prelude_script.cpp")
# Optimising Beast takes long and gains nothing.
set_source_files_properties(file_server.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
