# A project of its own, to copy. docs/embedding.md has the commands.
cmake_minimum_required(VERSION 3.22)
project(example LANGUAGES CXX)

set(BORESCOPE_GIT_URL "" CACHE STRING "Build Borescope from here, instead of finding it installed")
if(BORESCOPE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Borescope GIT_REPOSITORY "${BORESCOPE_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Borescope)
else()
  find_package(Borescope 0.1 REQUIRED)
endif()

add_executable(example main.cpp)
target_link_libraries(example PRIVATE Borescope::probe V8::V8)
# V8 has no type information for the class that main.cpp derives from.
target_compile_options(example PRIVATE -fno-rtti)
