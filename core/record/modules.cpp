#include "core/record/modules.h"

#include <link.h>

#include <algorithm>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <vector>

#include "core/record/recorder.h"

namespace borescope::record {
namespace {

struct LoadedModule {
  std::string name;
  std::string build_id;
  std::uintptr_t bias = 0;
  std::uintptr_t end = 0;
};

int add_module(dl_phdr_info* info, std::size_t, void* modules) {
  LoadedModule loaded{info->dlpi_name ? info->dlpi_name : "", "", info->dlpi_addr};
  for (int index = 0; index < info->dlpi_phnum; ++index) {
    const auto& segment = info->dlpi_phdr[index];
    const std::uintptr_t start = info->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_LOAD) {
      loaded.end = std::max<std::uintptr_t>(loaded.end, start + segment.p_memsz);
    } else if (segment.p_type == PT_NOTE && loaded.build_id.empty()) {
      loaded.build_id = build_id_in({reinterpret_cast<const char*>(start), segment.p_memsz});
    }
  }
  static_cast<std::vector<LoadedModule>*>(modules)->push_back(std::move(loaded));
  return 0;
}

// As text, since JSON's numbers cannot hold an address.
std::uint64_t intern_address(std::uintptr_t address) {
  char text[24];
  std::snprintf(text, sizeof text, "0x%" PRIxPTR, address);
  return intern(text);
}

}  // namespace

void note_loaded_modules() {
  if (!active()) return;
  std::vector<LoadedModule> modules;
  dl_iterate_phdr(add_module, &modules);

  static constinit std::mutex mutex;
  static auto* known = new std::set<std::pair<std::string, std::uintptr_t>>;
  const std::lock_guard lock(mutex);
  for (const LoadedModule& loaded : modules) {
    if (!known->emplace(loaded.name, loaded.bias).second) continue;
    emit_now(Event::kModule, {intern(module_path(loaded.name)), intern(loaded.build_id),
                              intern_address(loaded.bias), intern_address(loaded.end)});
  }
}

std::string module_path(const std::string& loader_name) {
  char path[PATH_MAX];
  // The vDSO, and a library that Android maps straight from its APK, are no files.
  return realpath(loader_name.empty() ? "/proc/self/exe" : loader_name.c_str(), path) ? path
                                                                                      : loader_name;
}

std::string build_id_in(std::string_view notes) {
  const auto padded = [](std::uint64_t bytes) { return (bytes + 3) / 4 * 4; };
  // A note's header is the same in both sizes of ELF.
  for (Elf32_Nhdr note; notes.size() >= sizeof note;) {
    std::memcpy(&note, notes.data(), sizeof note);
    notes.remove_prefix(sizeof note);
    const std::uint64_t bytes = padded(note.n_namesz) + padded(note.n_descsz);
    if (bytes > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 && notes.starts_with("GNU")) {
      std::string id;
      for (const unsigned char byte : notes.substr(4, note.n_descsz)) {
        id += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
      }
      return id;
    }
    notes.remove_prefix(static_cast<std::size_t>(bytes));
  }
  return {};
}

}  // namespace borescope::record
