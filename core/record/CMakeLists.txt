add_library(borescope_record STATIC modules.cpp recorder.cpp spool_file.cpp strings.cpp)
borescope_in_process(borescope_record)
