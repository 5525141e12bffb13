borescope_library(diagnose borescope_trace borescope_source)
file(GLOB rules CONFIGURE_DEPENDS rules/*.cpp culprits/*.cpp)
target_sources(borescope_diagnose PRIVATE ${rules})
set_target_properties(borescope_diagnose PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
