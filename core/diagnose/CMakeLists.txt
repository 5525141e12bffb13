borescope_library(diagnose borescope_trace)
file(GLOB rules CONFIGURE_DEPENDS rules/*.cpp)
target_sources(borescope_diagnose PRIVATE ${rules})
set_target_properties(borescope_diagnose PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
