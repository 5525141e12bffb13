borescope_gui_library(stepper FOLDERS . model views LINK borescope_gui borescope_debug)
# It sits between the interpreter and its host, so every call across pays for it.
set_source_files_properties(model/host_journal.cpp
  PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
