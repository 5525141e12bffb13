borescope_bundle(script.cpp kProbeRecorderScript ../js/recorder.js neutral "natives, builtins")

# It brings its own C++ library, since the host's may be older.
add_library(borescope_wasm_library MODULE library.cpp fmt_definitions.cpp
  "${CMAKE_CURRENT_BINARY_DIR}/script.cpp")
borescope_defaults(borescope_wasm_library)
set_target_properties(borescope_wasm_library PROPERTIES OUTPUT_NAME borescope_wasm SKIP_BUILD_RPATH ON)
target_link_libraries(borescope_wasm_library PRIVATE borescope_recording)
target_link_options(borescope_wasm_library PRIVATE -static-libstdc++ -static-libgcc
  "LINKER:--as-needed,--gc-sections,--no-undefined,--exclude-libs,ALL")
