#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace borescope {

std::string to_base64(std::string_view bytes);
// Empty when `text` is not base64.
std::optional<std::string> from_base64(std::string_view text);
// What a base64 digit stands for, or -1.
int base64_digit(char digit);

}  // namespace borescope
