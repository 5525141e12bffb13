borescope_gui_library(stepper_model model MODEL borescope_gui_model borescope_debug)
borescope_gui_library(stepper_views views borescope_stepper_model borescope_gui_style)
borescope_gui_library(stepper . borescope_stepper_views borescope_gui)
# It sits between the interpreter and its host, so every call across pays for it.
set_source_files_properties(model/host_journal.cpp
  PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
