#include "core/trace/export/native_frames.h"

#include <cxxabi.h>
#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>

#include "core/record/modules.h"
#include "core/trace/export/fields.h"

namespace borescope::trace {
namespace {

template <typename T>
std::vector<T> read_array(std::ifstream& file, std::uint64_t offset, std::uint64_t bytes) {
  constexpr std::uint64_t kMaxTableBytes = 256 << 20;
  std::vector<T> items(std::min(bytes, kMaxTableBytes) / sizeof(T));
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(items.data()), items.size() * sizeof(T));
  if (!file) items.clear();
  return items;
}

std::string without_parameters(const std::string& mangled) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      mangled.starts_with("_Z") ? abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr)
                                : nullptr,
      std::free);
  if (!plain) return mangled;
  const std::string name = plain.get();
  int depth = 0;
  for (std::size_t at = name.rfind(')') + 1; at-- > 0;) {
    depth += (name[at] == ')') - (name[at] == '(');
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

// Nothing, unless the file is the very build that was loaded.
template <typename Header, typename Section, typename Symbol>
NativeFrames::Symbols read_symbols_as(std::ifstream& file, const std::string& build_id) {
  const auto header = read_array<Header>(file, 0, sizeof(Header));
  if (header.empty()) return {};
  const auto sections =
      read_array<Section>(file, header[0].e_shoff, header[0].e_shnum * sizeof(Section));
  const auto bytes_of = [&](const Section& section) {
    return read_array<char>(file, section.sh_offset, section.sh_size);
  };
  const auto holds_build_id = [&](const Section& section) {
    return section.sh_type == SHT_NOTE &&
           record::build_id_in(std::string_view(bytes_of(section))) == build_id;
  };
  if (!build_id.empty() && std::ranges::none_of(sections, holds_build_id)) return {};

  NativeFrames::Symbols symbols;
  // The lowest bit of an ARM function's address says whether it is Thumb code.
  const std::uint64_t address_mask = header[0].e_machine == EM_ARM ? ~1ULL : ~0ULL;
  for (const Section& section : sections) {
    if (section.sh_type != SHT_SYMTAB || section.sh_link >= sections.size()) continue;
    std::vector<char> names = bytes_of(sections[section.sh_link]);
    names.push_back(0);
    for (const Symbol& symbol : read_array<Symbol>(file, section.sh_offset, section.sh_size)) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_name >= names.size()) continue;
      const std::uint64_t start = symbol.st_value & address_mask;
      symbols[start] = {start + symbol.st_size, &names[symbol.st_name]};
    }
  }
  return symbols;
}

NativeFrames::Symbols read_symbols(const std::filesystem::path& path, const std::string& build_id) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return {};
  std::ifstream file(path, std::ios::binary);
  const std::vector<char> identity = read_array<char>(file, 0, EI_NIDENT);
  if (!std::string_view(identity).starts_with(ELFMAG)) return {};
  return identity[EI_CLASS] == ELFCLASS64
             ? read_symbols_as<Elf64_Ehdr, Elf64_Shdr, Elf64_Sym>(file, build_id)
             : read_symbols_as<Elf32_Ehdr, Elf32_Shdr, Elf32_Sym>(file, build_id);
}

NativeFrames::Symbols find_symbols(const std::filesystem::path& path, const std::string& build_id) {
  const char* variable = std::getenv("BORESCOPE_SYMBOLS");
  std::istringstream folders(variable ? variable : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    NativeFrames::Symbols symbols = read_symbols(folder / path.filename(), build_id);
    if (!symbols.empty()) return symbols;
  }
  return read_symbols(path, build_id);
}

}  // namespace

NativeFrames::NativeFrames(const Spool& spool) {
  const RecordSet& modules = spool.set("modules");
  for (const SpoolRecord& loaded : modules.records) {
    build_ids_[spool.string(loaded[modules.field("path")], kMaxNameBytes)] =
        spool.string(loaded[modules.field("build_id")], kMaxNameBytes);
  }
}

std::string NativeFrames::function_at(const std::string& path, std::uint64_t offset) {
  auto [file, is_new] = files_.try_emplace(path);
  if (is_new) file->second = find_symbols(path, build_ids_[path]);
  auto symbol = file->second.upper_bound(offset);
  if (symbol == file->second.begin() || (--symbol)->second.end <= offset) return {};
  return symbol->second.name;
}

std::string NativeFrames::name(std::string_view frames) {
  std::string named;
  std::istringstream lines{std::string(frames)};
  for (std::string path, offset, exported; std::getline(lines, path, '\t') &&
                                           std::getline(lines, offset, '\t') &&
                                           std::getline(lines, exported);) {
    std::string function = function_at(path, std::strtoull(offset.c_str(), nullptr, 16));
    function = without_parameters(function.empty() ? exported : function);
    named +=
        fmt::format("{}{} ({}+0x{})", named.empty() ? "" : "\n", function.empty() ? "?" : function,
                    path.substr(path.rfind('/') + 1), offset);
  }
  return named;
}

}  // namespace borescope::trace
