find_package(CLI11 2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp session/*.cpp)
add_executable(borescope ${sources})
borescope_defaults(borescope)
target_precompile_headers(borescope REUSE_FROM core_headers)
# Optimising CLI11 takes long and gains nothing.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS
  "BORESCOPE_VERSION=\"${PROJECT_VERSION}$<$<BOOL:${V8_VERSION}>: (V8 ${V8_VERSION})>\"")
target_link_libraries(borescope PRIVATE CLI11::CLI11 borescope_record borescope_diagnose borescope_browser borescope_dap)
