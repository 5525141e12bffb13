# An engine in C, with no V8. It uses the installed library or, for another machine, the sources.
cmake_minimum_required(VERSION 3.22)
project(c_host LANGUAGES C CXX)

if(BORESCOPE_SOURCE)
  set(BORESCOPE_PROBES OFF)
  add_subdirectory("${BORESCOPE_SOURCE}" borescope)
else()
  find_package(Borescope REQUIRED COMPONENTS timeline)
endif()

set(CMAKE_C_STANDARD 99)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)
add_link_options(LINKER:--build-id)

# As in an Android app, the engine is a library that a program loads.
add_library(engine MODULE engine.c)
target_link_libraries(engine PRIVATE Borescope::timeline)
add_executable(app app.c)
target_link_libraries(app PRIVATE ${CMAKE_DL_LIBS} -pthread)
