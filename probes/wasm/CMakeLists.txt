# The recorder's JavaScript, as one function. Each file uses what those before it define.
set(script "(function (native, realm) {\n'use strict';\n")
foreach(name IN ITEMS ../../v8/js/intercept host_log values promises quick_records calls suspensions externals plans
    imports instances interception install)
  get_filename_component(file js/${name}.js ABSOLUTE)
  file(READ "${file}" part)
  string(APPEND script "${part}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
endforeach()
string(APPEND script "return { finish, giveUp };\n})")
file(CONFIGURE OUTPUT script.cpp @ONLY
  CONTENT "extern const char kWasmRecorderScript[] = R\"script(@script@)script\";\n")

borescope_library(wasm_recorder borescope_recording borescope_record)
set_property(TARGET borescope_wasm_recorder PROPERTY SOURCES
  module_plan.cpp "${CMAKE_CURRENT_BINARY_DIR}/script.cpp")

# These include V8's headers, so each probe compiles them for its own V8.
set(sources native_calls.cpp natives.cpp record_wasm.cpp)
list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
set(BORESCOPE_WASM_PROBE_SOURCES ${sources} CACHE INTERNAL "")
