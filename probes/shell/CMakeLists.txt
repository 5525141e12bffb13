add_executable(borescope-shell main.cpp host.cpp ${BORESCOPE_WASM_PROBE_SOURCES})
borescope_defaults(borescope-shell)
set_target_properties(borescope-shell PROPERTIES UNITY_BUILD ON)
target_link_libraries(borescope-shell PRIVATE borescope_probe borescope_wasm_recorder borescope_base V8::V8)
