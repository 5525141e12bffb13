borescope_library(test_support borescope_base)
target_compile_definitions(borescope_test_support PRIVATE
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}")
