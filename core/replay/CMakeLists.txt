add_subdirectory(playback)

borescope_library(replay borescope_playback borescope_wasm_source borescope_trace_export)
file(GLOB parts CONFIGURE_DEPENDS standalone/*.cpp standalone/wasi/*.cpp)
target_sources(borescope_replay PRIVATE ${parts})
