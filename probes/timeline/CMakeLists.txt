add_library(borescope_c_api OBJECT timeline.cpp)
borescope_in_process(borescope_c_api)
target_include_directories(borescope_c_api PUBLIC ../include)

borescope_host_library(timeline)
