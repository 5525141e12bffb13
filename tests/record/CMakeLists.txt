borescope_test(record borescope_record borescope_trace)

# The recorder's own sources again, under ThreadSanitizer.
get_target_property(sources borescope_record SOURCES)
list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/core/record/")
add_executable(racing_writers racing_writers.cpp ${sources})
borescope_in_process(racing_writers)
target_compile_options(racing_writers PRIVATE -fsanitize=thread -O1)
target_link_options(racing_writers PRIVATE -fsanitize=thread)
add_dependencies(record_test racing_writers)
