#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <memory>

#include "core/wasm/names.h"

namespace borescope::wasm {
namespace {

// The library's demangler recurses and keeps its tables on the stack.
constexpr std::size_t kLongestSymbol = 1024;
// Each pair of back-references can double the result.
constexpr int kMostBackReferences = 32;

// Counts everything that reads as S_, T_, S1_, T1_ and so on.
int count_back_references(std::string_view symbol) {
  int count = 0;
  bool is_open = false;
  for (const char next : symbol) {
    if (next == '_' && is_open) ++count;
    const bool is_digit = (next >= '0' && next <= '9') || (next >= 'A' && next <= 'Z');
    is_open = next == 'S' || next == 'T' || (is_open && is_digit);
  }
  return count;
}

std::optional<char> rust_escape(std::string_view code) {
  constexpr std::array<std::string_view, 8> kCodes = {"SP", "BP", "RF", "LT",
                                                      "GT", "LP", "RP", "C"};
  const auto* known = std::ranges::find(kCodes, code);
  if (known != kCodes.end()) return "@*&<>(),"[known - kCodes.begin()];
  unsigned point = 0;
  if (code.size() != 3 || code[0] != 'u') return std::nullopt;
  std::from_chars(code.begin() + 1, code.end(), point, 16);
  if (point < 0x20 || point >= 0x7f) return std::nullopt;
  return static_cast<char>(point);
}

// Rust's legacy symbols are C++ paths that end in a hash and have escapes of their own.
std::string tidy_rust_path(std::string_view path) {
  constexpr std::size_t kHashLength = 19;
  if (path.size() <= kHashLength) return std::string(path);
  const std::string_view hash = path.substr(path.size() - kHashLength);
  if (!hash.starts_with("::h") || hash.find_first_not_of("0123456789abcdef", 3) != hash.npos) {
    return std::string(path);
  }
  path.remove_suffix(kHashLength);
  std::string plain;
  while (!path.empty()) {
    const std::size_t close = path.starts_with('$') ? path.find('$', 1) : path.npos;
    const auto escaped = close != path.npos ? rust_escape(path.substr(1, close - 1)) : std::nullopt;
    if (escaped) {
      plain += *escaped;
      path.remove_prefix(close + 1);
    } else if (path.starts_with("..")) {
      plain += "::";
      path.remove_prefix(2);
    } else {
      const bool is_padding = path.starts_with("_$") && (plain.empty() || plain.ends_with("::"));
      if (!is_padding) plain += path.front();
      path.remove_prefix(1);
    }
  }
  return plain;
}

}  // namespace

std::string demangle_itanium(std::string_view name) {
  std::string symbol(name);
  if (!name.starts_with("_Z") || name.size() > kLongestSymbol || name.contains('\0') ||
      count_back_references(name) > kMostBackReferences) {
    return symbol;
  }
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return plain ? tidy_rust_path(plain.get()) : symbol;
}

}  // namespace borescope::wasm
