// Names as people read them. This is apart from names.cpp so that a probe, which links that, does
// not need the library that demangles Rust.

#include <absl/debugging/internal/demangle_rust.h>
#include <fmt/format.h>

#include <array>
#include <charconv>

#include "core/wasm/names.h"

namespace borescope::wasm {

std::string demangle(std::string_view name) {
  if (!name.starts_with("_R") || name.contains('\0')) return demangle_itanium(name);
  constexpr std::size_t kLongestName = 2048;
  std::array<char, kLongestName> plain;
  const std::string symbol(name);
  if (!absl::debugging_internal::DemangleRustSymbolEncoding(symbol.c_str(), plain.data(),
                                                            plain.size())) {
    return symbol;
  }
  // The library leaves generic arguments out, but not their brackets.
  const std::string_view text = plain.data();
  return std::string(text.substr(0, text.size() - (text.ends_with("::<>") ? 4 : 0)));
}

std::string Names::function(std::uint32_t index) const {
  const std::string_view name = find(NameKind::kFunction, index);
  return name.empty() ? fmt::format("func[{}]", index) : demangle(name);
}

std::optional<std::uint32_t> Names::find_function(std::string_view text) const {
  const Export* exported = module_.find_export(text);
  if (exported != nullptr && exported->kind == ExternalKind::kFunction) return exported->index;

  const auto count = static_cast<std::uint32_t>(module_.functions.size());
  const auto first_named = [&](auto matches) -> std::optional<std::uint32_t> {
    const auto end = names_.lower_bound({NameKind::kFunction, 0, count});
    for (auto entry = names_.lower_bound({NameKind::kFunction, 0, 0}); entry != end; ++entry) {
      if (matches(entry->second)) return std::get<2>(entry->first);
    }
    return std::nullopt;
  };
  const std::string_view bare = text.starts_with('$') ? text.substr(1) : text;
  if (auto found = first_named([&](std::string_view name) { return name == text; })) return found;
  if (auto found = first_named([&](std::string_view name) { return name == bare; })) return found;

  if (text.starts_with("func[") && text.ends_with(']')) text = text.substr(5, text.size() - 6);
  std::uint32_t index = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), index);
  if (error == std::errc() && end == text.end() && index < count) return index;

  // As in gdb, a C++ function may be named without its parameters.
  return first_named([&](std::string_view name) {
    const std::string plain = demangle(name);
    return plain.starts_with(bare) && (plain.size() == bare.size() || plain[bare.size()] == '(');
  });
}

}  // namespace borescope::wasm
