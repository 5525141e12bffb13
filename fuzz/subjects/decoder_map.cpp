#include "fuzz/subjects/decoder_map.h"

#include <capstone/capstone.h>
#include <cxxabi.h>
#include <elf.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <cstring>
#include <fstream>
#include <map>
#include <set>

namespace borescope::fuzz {
namespace {

// The other instances of these templates compile code that has already been validated.
bool is_of_decoder(std::string_view symbol) {
  if (!symbol.starts_with("_ZN2v88internal4wasm") && !symbol.starts_with("_ZNK2v88internal4wasm")) {
    return false;
  }
  symbol.remove_prefix(symbol.find("wasm") + 4);
  if (symbol.starts_with("15WasmFullDecoder")) {
    return symbol.contains("FullValidationTag") &&
           (symbol.contains("EmptyInterface") || symbol.contains("ConstantExpressionInterface"));
  }
  if (symbol.starts_with("11WasmDecoder") || symbol.starts_with("17value_type_reader")) {
    return symbol.contains("FullValidationTag");
  }
  return symbol.starts_with("17ModuleDecoderImpl") || symbol.starts_with("21ModuleDecoderTemplate");
}

std::string short_name(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  std::string name = demangled ? demangled.get() : symbol;
  for (const std::string_view noise : {"v8::internal::", "wasm::", "Decoder::FullValidationTag, ",
                                       ", (DecodingMode)0", ", (DecodingMode)1"}) {
    for (std::size_t at = 0; (at = name.find(noise, at)) != std::string::npos;) {
      name.erase(at, noise.size());
    }
  }
  return name;
}

// Reads arrays from a file that may be anything. What is not there is empty.
class Image {
 public:
  explicit Image(const std::string& path) : file_(path, std::ios::binary) {}

  template <typename T>
  std::vector<T> read(std::uint64_t offset, std::uint64_t size) {
    constexpr std::uint64_t kLargest = 1 << 30;
    std::vector<T> items(size > kLargest ? 0 : size / sizeof(T));
    file_.seekg(static_cast<std::streamoff>(offset));
    file_.read(reinterpret_cast<char*>(items.data()), std::ssize(items) * sizeof(T));
    return file_ ? items : std::vector<T>();
  }

 private:
  std::ifstream file_;
};

// A block starts the function, is jumped to, or follows a jump. Compilers put no data in x86-64
// code, so one sweep finds every instruction.
class BlockFinder {
 public:
  BlockFinder() {
    cs_open(CS_ARCH_X86, CS_MODE_64, &handle_);
    instruction_ = cs_malloc(handle_);
  }
  BlockFinder(const BlockFinder&) = delete;
  ~BlockFinder() {
    cs_free(instruction_, 1);
    cs_close(&handle_);
  }

  void sweep(std::span<const std::uint8_t> code, std::uint64_t address) {
    const std::uint8_t* next = code.data();
    std::size_t left = code.size();
    for (bool leads = true; cs_disasm_iter(handle_, &next, &left, &address, instruction_);) {
      const std::string_view name = instruction_->mnemonic;
      if (name == "nop" || name == "int3") continue;
      instructions_.push_back(instruction_->address);
      if (leads) leaders_.insert(instruction_->address);
      const bool jumps = name.starts_with('j') || name.ends_with("jmp");
      if (jumps) leaders_.insert(std::strtoull(instruction_->op_str, nullptr, 16));
      leads = jumps || name.ends_with("ret") || name == "ud2";
    }
  }

  std::vector<std::uint64_t> blocks() const {
    std::vector<std::uint64_t> found;
    std::ranges::set_intersection(instructions_, leaders_, std::back_inserter(found));
    return found;
  }

 private:
  csh handle_ = 0;
  cs_insn* instruction_;
  std::vector<std::uint64_t> instructions_;
  std::set<std::uint64_t> leaders_;
};

std::optional<DecoderMap> map_of_file(const std::string& path) {
  Image image(path);
  const auto header = image.read<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr));
  if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0 ||
      header[0].e_machine != EM_X86_64) {
    return std::nullopt;
  }
  const auto sections =
      image.read<Elf64_Shdr>(header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
  const auto table = std::ranges::find(sections, SHT_SYMTAB, &Elf64_Shdr::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return std::nullopt;
  auto names =
      image.read<char>(sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
  names.push_back('\0');

  std::map<std::uint64_t, Elf64_Sym> symbols;
  for (const Elf64_Sym& symbol : image.read<Elf64_Sym>(table->sh_offset, table->sh_size)) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx < sections.size() &&
        symbol.st_size != 0 && symbol.st_name < names.size() &&
        is_of_decoder(&names[symbol.st_name])) {
      symbols.emplace(symbol.st_value, symbol);
    }
  }
  BlockFinder finder;
  for (const auto& [address, symbol] : symbols) {
    const Elf64_Shdr& text = sections[symbol.st_shndx];
    finder.sweep(image.read<std::uint8_t>(address - text.sh_addr + text.sh_offset, symbol.st_size),
                 address);
  }
  DecoderMap map{.file = path, .blocks = finder.blocks()};
  if (map.blocks.empty() || map.blocks.size() > BlockTable::kCapacity) return std::nullopt;
  for (const auto& [address, symbol] : symbols) {
    const auto first = std::ranges::lower_bound(map.blocks, address);
    const auto end = std::ranges::lower_bound(map.blocks, address + symbol.st_size);
    map.functions.push_back({short_name(&names[symbol.st_name]),
                             static_cast<std::uint32_t>(first - map.blocks.begin()),
                             static_cast<std::uint32_t>(end - first)});
  }
  return map;
}

}  // namespace

std::optional<DecoderMap> DecoderMap::of_process(pid_t pid) {
  std::ifstream mappings(fmt::format("/proc/{}/maps", pid));
  for (std::string line; std::getline(mappings, line);) {
    if (!line.contains(" r-xp ") || !line.contains('/')) continue;
    if (auto map = map_of_file(line.substr(line.find('/')))) return map;
  }
  return std::nullopt;
}

SharedBlockTable::SharedBlockTable(const DecoderMap& map)
    : file_(memfd_create("blocks", MFD_CLOEXEC)) {
  void* memory = ftruncate(file_.number(), sizeof(BlockTable)) != 0
                     ? MAP_FAILED
                     : mmap(nullptr, sizeof(BlockTable), PROT_READ | PROT_WRITE, MAP_SHARED,
                            file_.number(), 0);
  if (memory == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "shared memory");
  table_ = new (memory) BlockTable();
  map.file.copy(table_->file, sizeof table_->file - 1);
  table_->count = map.blocks.size();
  std::ranges::copy(map.blocks, table_->addresses);
}

SharedBlockTable::~SharedBlockTable() {
  munmap(table_, sizeof(BlockTable));
}

}  // namespace borescope::fuzz
