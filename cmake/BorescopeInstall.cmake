# The component `library` is what hosts link, and `programs` is the rest. The folders are fixed,
# because the programs find each other through them.

set(package_folder lib/cmake/Borescope)
# Builds what is installed, without the tests.
add_custom_target(installables)

foreach(library IN ITEMS timeline probe)
  if(TARGET borescope_${library})
    add_dependencies(installables borescope_${library})
    install(TARGETS borescope_${library} EXPORT ${library} DESTINATION lib COMPONENT library
      INCLUDES DESTINATION include)
    install(EXPORT ${library} NAMESPACE Borescope:: DESTINATION ${package_folder} COMPONENT library)
    install(FILES probes/include/borescope/${library}.h DESTINATION include/borescope
      COMPONENT library)
  endif()
endforeach()

include(CMakePackageConfigHelpers)
configure_file(cmake/BorescopeConfig.cmake.in BorescopeConfig.cmake @ONLY)
write_basic_package_version_file(BorescopeConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/FindV8.cmake "${PROJECT_BINARY_DIR}/BorescopeConfig.cmake"
  "${PROJECT_BINARY_DIR}/BorescopeConfigVersion.cmake" DESTINATION ${package_folder} COMPONENT library)

if(NOT BORESCOPE_TOOLS)
  return()
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
list(TRANSFORM CMAKE_PREFIX_PATH APPEND /lib OUTPUT_VARIABLE dependency_folders)
foreach(program IN ITEMS borescope borescope-fuzz borescope-shell borescope-view)
  if(TARGET ${program})
    set_target_properties(${program} PROPERTIES INSTALL_RPATH "${dependency_folders}")
    # Unlike a RUNPATH, an RPATH wins over an older C++ library or Qt in the user's LD_LIBRARY_PATH.
    target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
    install(TARGETS ${program} DESTINATION bin)
    add_dependencies(installables ${program})
  endif()
endforeach()
if(BORESCOPE_PROBES)
  get_target_property(node_probes node_probes MANUALLY_ADDED_DEPENDENCIES)
  add_dependencies(installables preload node_probes)
  install(TARGETS preload untraced probe-bdwgc ${node_probes} DESTINATION lib/borescope)
  foreach(component IN ITEMS programs library)
    install(TARGETS borescope_wasm_library DESTINATION lib/borescope COMPONENT ${component})
  endforeach()
  install(FILES probes/node/register.cjs "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/node"
    DESTINATION lib/borescope)
endif()
if(TARGET fuzz-breakpoints)
  install(TARGETS fuzz-breakpoints DESTINATION lib/borescope)
endif()
install(DIRECTORY docs traces DESTINATION share/borescope PATTERN "*.sh" EXCLUDE)
install(DIRECTORY probes/example DESTINATION share/borescope/probes)
install(FILES README.md DESTINATION share/borescope OPTIONAL)
