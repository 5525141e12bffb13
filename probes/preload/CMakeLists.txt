add_library(preload MODULE children.cpp environment.cpp node_options.cpp node_start.cpp shim.cpp)
borescope_in_process(preload)
set_target_properties(preload PROPERTIES PREFIX "" SKIP_BUILD_RPATH ON)
target_link_libraries(preload PRIVATE ${CMAKE_DL_LIBS})
target_link_options(preload PRIVATE -nostdlib++ "LINKER:--as-needed,--no-undefined")

add_library(untraced MODULE untraced.cpp)
borescope_in_process(untraced)
set_target_properties(untraced PROPERTIES PREFIX "" SKIP_BUILD_RPATH ON)
target_link_libraries(untraced PRIVATE borescope_record ${CMAKE_DL_LIBS})
target_link_options(untraced PRIVATE -static-libstdc++ -static-libgcc
  "LINKER:--as-needed,--gc-sections,--no-undefined,--exclude-libs,ALL,-z,nodelete")
add_dependencies(preload untraced borescope_wasm_library)
