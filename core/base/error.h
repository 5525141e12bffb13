#pragma once

#include <expected>
#include <string>
#include <utility>

namespace borescope {

// Why something could not be done, as one line for the user.
struct Error {
  std::string message;
};

template <typename T = void>
using Result = std::expected<T, Error>;

inline std::unexpected<Error> failure(std::string message) {
  return std::unexpected(Error{std::move(message)});
}

// "`what`: " followed by the description of errno.
std::unexpected<Error> system_failure(const std::string& what);

}  // namespace borescope
