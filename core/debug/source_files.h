#pragma once

#include <filesystem>
#include <map>

#include "core/replay/symbols.h"

namespace borescope::replay {

// Where the files that a module's lines name are on this machine. For a module from a trace, it
// looks nowhere but where the user has said.
struct SourceFiles {
  std::optional<std::filesystem::path> find(const ModuleSymbols& module,
                                            const std::string& file) const;
  // What a source map embeds, or else what is on disk.
  std::optional<std::string> text(const ModuleSymbols& module, const std::string& file) const;

  std::string folder;  // Searched after the module's own.
  // From a folder of the machine that built the module to the same one here.
  std::map<std::string, std::string> moved_folders;
};

// Whether it is of a standard library, a toolchain's runtime or a package of Cargo's.
bool is_library_file(std::string_view path);

}  // namespace borescope::replay
