# borescope_script(OUTPUT SYMBOL ENTRY FILE...): a C++ file that holds the JavaScript FILEs, joined
# into one expression whose value is their function ENTRY.
function(borescope_script output symbol entry)
  set(script "(() => {\n'use strict';\n")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    file(READ ${file} part)
    string(APPEND script "${part}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  string(APPEND script "return ${entry};\n})()")
  file(CONFIGURE OUTPUT ${output} @ONLY
    CONTENT "extern const char @symbol@[] = R\"script(@script@)script\";\n")
endfunction()

add_subdirectory(timeline)
if(BORESCOPE_PROBES)
  add_subdirectory(v8)
endif()
if(BORESCOPE_PROBES AND BORESCOPE_TOOLS)
  foreach(folder IN ITEMS wasm node preload bdwgc shell)
    add_subdirectory(${folder})
  endforeach()
endif()
