#include "core/trace/export/native_frames.h"

#include <cxxabi.h>
#include <elf.h>
#include <fmt/format.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>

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

}  // namespace

NativeFrames::Symbols NativeFrames::read_symbols(const std::string& path) {
  Symbols symbols;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return symbols;
  std::ifstream file(path, std::ios::binary);
  const auto header = read_array<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr));
  if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG "\2", SELFMAG + 1) != 0) {
    return symbols;
  }
  const auto sections =
      read_array<Elf64_Shdr>(file, header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_SYMTAB || section.sh_link >= sections.size()) continue;
    const Elf64_Shdr& strings = sections[section.sh_link];
    std::vector<char> names = read_array<char>(file, strings.sh_offset, strings.sh_size);
    names.push_back(0);
    for (const Elf64_Sym& symbol :
         read_array<Elf64_Sym>(file, section.sh_offset, section.sh_size)) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_name >= names.size()) continue;
      symbols[symbol.st_value] = {symbol.st_value + symbol.st_size, &names[symbol.st_name]};
    }
  }
  return symbols;
}

std::string NativeFrames::function_at(const std::string& path, std::uint64_t offset) {
  auto [file, is_new] = files_.try_emplace(path);
  if (is_new) file->second = read_symbols(path);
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
