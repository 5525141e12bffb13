#include "core/wasm/source/old_spellings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/wasm/opcode.h"

namespace borescope::wasm {
namespace {

constexpr auto kRenamed = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"get_local", "local.get"},
    {"set_local", "local.set"},
    {"tee_local", "local.tee"},
    {"get_global", "global.get"},
    {"set_global", "global.set"},
    {"anyfunc", "funcref"},
    {"current_memory", "memory.size"},
    {"grow_memory", "memory.grow"},
    {"atomic.notify", "memory.atomic.notify"},
    {"i32.atomic.wait", "memory.atomic.wait32"},
    {"i64.atomic.wait", "memory.atomic.wait64"},
    {"v8x16.shuffle", "i8x16.shuffle"},
    {"v8x16.swizzle", "i8x16.swizzle"},
});

// "i32.trunc_s:sat/f32" became "i32.trunc_sat_f32_s".
std::string respell_conversion(std::string_view operation, std::string_view source) {
  const bool saturates = operation.ends_with(":sat");
  if (saturates) operation.remove_suffix(4);
  const bool has_sign = operation.ends_with("_s") || operation.ends_with("_u");
  const std::size_t stem = operation.size() - (has_sign ? 2 : 0);
  return fmt::format("{}{}_{}{}", operation.substr(0, stem), saturates ? "_sat" : "", source,
                     operation.substr(stem));
}

}  // namespace

std::optional<std::string> current_spelling(std::string_view word) {
  for (const auto& [old, current] : kRenamed) {
    if (word == old) return std::string(current);
  }
  const std::size_t slash = word.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  std::string current = respell_conversion(word.substr(0, slash), word.substr(slash + 1));
  if (!std::ranges::contains(kOpcodeTable, current, &OpcodeInfo::text)) return std::nullopt;
  return current;
}

}  // namespace borescope::wasm
