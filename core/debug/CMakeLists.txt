add_subdirectory(values)

borescope_library(debug borescope_values)
