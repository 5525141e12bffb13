#pragma once

#include <string>
#include <string_view>

namespace borescope::record {

// Records the ELF files that were loaded since the last call, which start() makes. Takes a lock.
void note_loaded_modules();

// The path under which a module is recorded, from the name that the loader gives it.
std::string module_path(const std::string& loader_name);

// The GNU build id, in hex, among the contents of a PT_NOTE segment. Empty if there is none.
std::string build_id_in(std::string_view notes);

}  // namespace borescope::record
