borescope_precompile(core_headers)
borescope_library(base fmt::fmt nlohmann_json::nlohmann_json)
