#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"

namespace borescope::dap {

using Json = nlohmann::json;

// Thrown to answer a request with an error.
struct Refusal {
  std::string message;
};

template <typename T>
T needed(Result<T> result) {
  if (!result) throw Refusal{std::move(result.error().message)};
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

// An object from the editor. A member that is null counts as absent, and one of the wrong type is
// refused by name.
class Arguments {
 public:
  Arguments() = default;
  explicit Arguments(Json object) : object_(std::move(object)) {}

  const Json& json() const { return object_; }
  // Null when it is absent.
  const Json* find(const char* name) const;

  std::string text(const char* name) const;  // Empty when it is absent.
  std::optional<std::int64_t> integer(const char* name) const;
  std::optional<std::uint64_t> count(const char* name) const;
  bool flag(const char* name, bool fallback = false) const;
  // Strings, or numbers as they are written.
  std::vector<std::string> words(const char* name) const;
  std::map<std::string, std::string> table(const char* name) const;
  Arguments object(const char* name) const;
  std::vector<Arguments> objects(const char* name) const;

 private:
  const Json* find(const char* name, bool (Json::*is_right)() const noexcept,
                   const char* wanted) const;

  Json object_;
};

}  // namespace borescope::dap
