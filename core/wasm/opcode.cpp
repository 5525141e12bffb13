#include "core/wasm/opcode.h"

namespace borescope::wasm {
namespace {

constexpr OpcodeInfo with_signature(OpcodeInfo entry, std::string_view signature) {
  if (signature == "*") return entry;
  entry.has_signature = true;
  const std::size_t colon = signature.find(':');
  for (const char letter : signature.substr(0, colon)) {
    entry.pops.at(entry.pop_count++) = static_cast<Operand>(letter);
  }
  if (colon + 1 < signature.size()) {
    entry.push = static_cast<Operand>(signature.back());
    entry.push_count = 1;
  }
  return entry;
}

}  // namespace

constexpr std::array<OpcodeInfo, kOpcodeCount> kOpcodeTable = {
#define OPCODE(name, prefix, code, text, immediates, signature, width) \
  with_signature({text, prefix, code, Immediates::k##immediates, width}, signature),
#include "core/wasm/opcodes.def"
#undef OPCODE
};

namespace {

constexpr std::size_t kCodesPerPrefix = 0x120;
constexpr std::uint16_t kUnassigned = 0xffff;

constexpr std::size_t page_of(std::uint8_t prefix) {
  return prefix == 0 ? 0 : 0x100 - prefix;
}

constexpr auto kOpcodeByCode = [] {
  std::array<std::array<std::uint16_t, kCodesPerPrefix>, page_of(kGcPrefix) + 1> pages{};
  for (auto& page : pages) page.fill(kUnassigned);
  for (std::size_t index = 0; index < kOpcodeCount; ++index) {
    const OpcodeInfo& entry = kOpcodeTable[index];
    pages.at(page_of(entry.prefix)).at(entry.code) = static_cast<std::uint16_t>(index);
  }
  return pages;
}();

}  // namespace

std::optional<Opcode> find_opcode(std::uint8_t prefix, std::uint32_t code) {
  const std::size_t page = page_of(prefix);
  if (page >= kOpcodeByCode.size() || code >= kCodesPerPrefix) return std::nullopt;
  const std::uint16_t index = kOpcodeByCode[page][code];
  if (index == kUnassigned) return std::nullopt;
  return static_cast<Opcode>(index);
}

}  // namespace borescope::wasm
