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

constexpr OpcodePages kOpcodeByCode = [] {
  OpcodePages pages{};
  for (std::size_t index = 0; index < kOpcodeCount; ++index) {
    const OpcodeInfo& entry = kOpcodeTable[index];
    pages.at(page_of(entry.prefix)).at(entry.code) = static_cast<Opcode>(index);
  }
  return pages;
}();

}  // namespace borescope::wasm
