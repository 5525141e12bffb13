#include "core/wasm/source/module_file.h"

#include "core/base/file.h"
#include "core/wasm/module_limits.h"

namespace borescope::wasm {
namespace {

constexpr std::string_view kMagic("\0asm", 4);

bool is_utf16(std::string_view start) {
  return start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff");
}

// Every text module starts with a parenthesis or a comment.
bool is_text(std::string_view start) {
  start = without_byte_order_mark(start);
  const std::size_t first = start.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && (start[first] == '(' || start[first] == ';');
}

}  // namespace

bool looks_like_module(std::string_view start) {
  return start.starts_with(kMagic) || is_text(start);
}

Result<std::string> read_module_contents(const std::string& path) {
  Result<std::string> contents = read_file(path, kMaxModuleSize);
  if (contents && is_utf16(*contents)) return failure(path + " is UTF-16 text; save it as UTF-8");
  return contents;
}

Result<std::string> to_binary(std::string contents, const std::string& path) {
  if (contents.empty() || contents.starts_with(kMagic)) return contents;
  // What looks like neither goes to the parser that can best say what is wrong with it.
  if (is_text(contents) || path.ends_with(".wat")) return assemble(contents, path);
  return contents;
}

Result<std::string> read_module_file(const std::string& path) {
  return read_module_contents(path).and_then(
      [&](std::string contents) { return to_binary(std::move(contents), path); });
}

Result<std::shared_ptr<const Module>> load_module(const std::string& path) {
  return read_module_file(path).and_then([&](std::string bytes) {
    return decode_module(std::move(bytes)).transform_error([&](const ModuleError& error) {
      return Error{path + ": " + error.describe()};
    });
  });
}

}  // namespace borescope::wasm
