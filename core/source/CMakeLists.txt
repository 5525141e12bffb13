find_path(TREE_SITTER_INCLUDE_DIR tree_sitter/api.h REQUIRED)
find_library(TREE_SITTER_LIBRARY libtree-sitter.a REQUIRED)
find_program(NPM npm REQUIRED)

# The grammar's makers publish its generated C on npm.
set(grammar "${CMAKE_CURRENT_BINARY_DIR}/node_modules/tree-sitter-javascript/src")
configure_file(package.json package.json COPYONLY)
configure_file(package-lock.json package-lock.json COPYONLY)
if("${CMAKE_CURRENT_BINARY_DIR}/package-lock.json" IS_NEWER_THAN
   "${CMAKE_CURRENT_BINARY_DIR}/node_modules/.package-lock.json")
  execute_process(COMMAND "${NPM}" ci --ignore-scripts --no-audit --no-fund --loglevel error
    WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endif()
add_library(javascript_grammar STATIC "${grammar}/parser.c" "${grammar}/scanner.c")
target_include_directories(javascript_grammar PRIVATE "${grammar}")

borescope_library(source javascript_grammar "${TREE_SITTER_LIBRARY}")
target_include_directories(borescope_source SYSTEM PRIVATE "${TREE_SITTER_INCLUDE_DIR}")
set_target_properties(borescope_source PROPERTIES UNITY_BUILD ON)
