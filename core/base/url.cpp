#include "core/base/url.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

namespace borescope {
namespace {

namespace fs = std::filesystem;

std::string_view without_query(std::string_view url) {
  return url.substr(0, url.find_first_of("?#"));
}

// The length of "scheme://host", or zero.
std::size_t origin_length(std::string_view url) {
  const std::size_t colon = url.find(':');
  if (!has_scheme(url) || !url.substr(colon).starts_with("://")) return 0;
  return std::min(url.find('/', colon + 3), url.size());
}

}  // namespace

bool has_scheme(std::string_view url) {
  const auto end = std::ranges::find_if_not(url, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '+' || letter == '-' || letter == '.';
  });
  return end != url.end() && *end == ':' && std::isalpha(static_cast<unsigned char>(url[0])) != 0;
}

std::string without_percent_escapes(std::string_view text) {
  std::string plain;
  for (; !text.empty(); text.remove_prefix(1)) {
    unsigned char byte = text.front();
    if (byte == '%' && text.size() > 2 && std::isxdigit(static_cast<unsigned char>(text[2])) &&
        std::from_chars(&text[1], &text[2] + 1, byte, 16).ec == std::errc()) {
      text.remove_prefix(2);
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

std::string with_percent_escapes(std::string_view path) {
  std::string escaped;
  for (const unsigned char byte : path) {
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("/-._~").contains(byte);
    escaped += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

std::string path_of_url(std::string_view url) {
  if (!url.starts_with("file:/")) return std::string(url);
  url.remove_prefix(std::max(origin_length(url), std::string_view("file:").size()));
  return without_percent_escapes(without_query(url));
}

std::string resolve_url(std::string_view reference, const std::string& folder) {
  if (has_scheme(reference)) return path_of_url(reference);
  if (const std::size_t length = origin_length(folder)) {
    const fs::path path = fs::path("/") / folder.substr(length) / reference;
    return folder.substr(0, length) + path.lexically_normal().string();
  }
  const fs::path path = fs::path(folder) / without_percent_escapes(without_query(reference));
  // Some compilers write a file's name as it is, with its `#` or `%`.
  const fs::path unescaped = fs::path(folder) / reference;
  std::error_code ignored;
  const bool is_unescaped = path != unescaped && fs::is_regular_file(unescaped, ignored) &&
                            !fs::is_regular_file(path, ignored);
  return (is_unescaped ? unescaped : path).lexically_normal();
}

}  // namespace borescope
