add_executable(borescope-shell main.cpp host.cpp inspector.cpp inspector_port.cpp)
borescope_defaults(borescope-shell)
set_target_properties(borescope-shell PROPERTIES UNITY_BUILD ON)
target_link_libraries(borescope-shell PRIVATE borescope_probe borescope_base beast V8::V8)
# V8 exports no type information, and optimising Beast takes long and gains nothing.
set_source_files_properties(inspector.cpp PROPERTIES COMPILE_OPTIONS -fno-rtti)
set_source_files_properties(inspector_port.cpp PROPERTIES COMPILE_OPTIONS -O1)
