// The commands that show linear memory.

#include <cstring>

#include "core/base/text.h"
#include "core/interp/value_text.h"
#include "core/prompt/prompt.h"
#include "core/replay/numbers.h"

namespace borescope::replay {
namespace {

constexpr std::uint64_t kMostUnits = 65'536;
constexpr std::uint64_t kBytesPerRow = 16;
constexpr std::uint64_t kLongestString = 200;

// What follows the slash of gdb's x command.
struct Format {
  std::uint64_t count = 1;
  char letter = 'x';
  std::uint64_t unit = 4;
};

Result<Format> parse_format(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  Format format{.count = digits.empty() ? 1 : parse_number(digits).value_or(UINT64_MAX)};
  if (format.count > kMostUnits)
    return failure(fmt::format("x shows at most {} units", kMostUnits));
  for (const char letter : text.substr(digits.size())) {
    if (const std::size_t size = std::string_view("bhwg").find(letter); size != text.npos) {
      format.unit = 1 << size;
    } else if (std::string_view("xdufcs").contains(letter)) {
      format.letter = letter;
    } else {
      return failure("x takes a count, one of x d u f c s, and one of b h w g, as in x/8xb");
    }
  }
  if (format.letter == 'c' || format.letter == 's') format.unit = 1;
  if (format.letter == 'f' && format.unit < 4) return failure("a float's unit is w or g");
  return format;
}

std::string unit_text(const interp::Store& store, const Format& format, std::string_view bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  const std::uint64_t unused_bits = 64 - 8 * format.unit;
  switch (format.letter) {
    case 'd':
      return fmt::to_string(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
    case 'u':
      return fmt::to_string(bits);
    case 'f':
      return to_text(store, interp::Value{format.unit == 4 ? wasm::kF32 : wasm::kF64, bits});
    case 'c':
      return "'" + printable(bytes) + "'";
    default:
      return fmt::format("0x{:0{}x}", bits, 2 * format.unit);
  }
}

std::string strings_text(const interp::Memory& memory, std::uint64_t address, std::uint64_t count) {
  std::string text;
  for (; count != 0 && address < memory.contents.size(); --count) {
    const std::string_view bytes =
        *memory.read(address, std::min(kLongestString, memory.contents.size() - address));
    const std::string_view string = bytes.substr(0, bytes.find('\0'));
    const bool is_whole = string.size() < bytes.size();
    text += fmt::format("{:#010x}: \"{}\"{}\n", address, printable(string), is_whole ? "" : "...");
    address += string.size() + (is_whole ? 1 : 0);
  }
  return text;
}

}  // namespace

Result<> Prompt::examine(const Request& request) {
  std::string_view expression = request.argument;
  Result<Format> format = Format{};
  if (expression.starts_with('/')) {
    const std::size_t end = std::min(expression.find_first_of(" \t"), expression.size());
    format = parse_format(expression.substr(1, end - 1));
    expression.remove_prefix(end);
  }
  if (!format) return std::unexpected(format.error());
  const Scope scope = session_.scope();
  const Result<interp::AddressRange> range = scope.range(expression);
  if (!range) return std::unexpected(range.error());
  const auto memory = catching_faults([&] { return &scope.reader().memory(); });
  if (!memory) return std::unexpected(memory.error());

  const std::uint64_t address = range->address;
  const auto bytes =
      (*memory)->read(address, format->letter == 's' ? 1 : format->count * format->unit);
  if (!bytes) {
    return failure(fmt::format("that reaches outside the memory, which ends at {:#x}",
                               (*memory)->contents.size()));
  }
  if (format->letter == 's') {
    output_(strings_text(**memory, address, format->count));
    return {};
  }
  for (std::uint64_t row = 0; row < bytes->size(); row += kBytesPerRow) {
    std::string line;
    for (std::uint64_t at = row; at < std::min(row + kBytesPerRow, bytes->size());
         at += format->unit) {
      line += " " + unit_text(debugger_.store(), *format, bytes->substr(at, format->unit));
    }
    say("{:#010x}:{}", address + row, line);
  }
  return {};
}

Result<> Prompt::choose_memory(const Request& request) {
  return request.count(0).and_then(
      [&](std::uint64_t index) { return session_.choose_memory(index); });
}

}  // namespace borescope::replay
