#include "core/dap/arguments.h"

#include <fmt/format.h>

namespace borescope::dap {
namespace {

Refusal wrong_type(const char* name, const char* wanted) {
  return {fmt::format("\"{}\" must be {}", name, wanted)};
}

std::string word_of(const Json& value, const char* name, const char* wanted) {
  if (!value.is_string() && !value.is_number()) throw wrong_type(name, wanted);
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

const Json* Arguments::find(const char* name) const {
  const auto found = object_.find(name);
  return found == object_.end() || found->is_null() ? nullptr : &*found;
}

const Json* Arguments::find(const char* name, bool (Json::*is_right)() const noexcept,
                            const char* wanted) const {
  const Json* value = find(name);
  if (value != nullptr && !(value->*is_right)()) throw wrong_type(name, wanted);
  return value;
}

std::string Arguments::text(const char* name) const {
  const Json* value = find(name, &Json::is_string, "a string");
  return value != nullptr ? value->get<std::string>() : "";
}

std::optional<std::int64_t> Arguments::integer(const char* name) const {
  const Json* value = find(name, &Json::is_number_integer, "a whole number");
  return value != nullptr ? std::optional(value->get<std::int64_t>()) : std::nullopt;
}

std::optional<std::uint64_t> Arguments::count(const char* name) const {
  const Json* value = find(name, &Json::is_number_unsigned, "a whole number, and not negative");
  return value != nullptr ? std::optional(value->get<std::uint64_t>()) : std::nullopt;
}

bool Arguments::flag(const char* name, bool fallback) const {
  const Json* value = find(name, &Json::is_boolean, "true or false");
  return value != nullptr ? value->get<bool>() : fallback;
}

std::vector<std::string> Arguments::words(const char* name) const {
  constexpr const char* kWanted = "a list of strings";
  std::vector<std::string> all;
  if (const Json* list = find(name, &Json::is_array, kWanted)) {
    for (const Json& each : *list) all.push_back(word_of(each, name, kWanted));
  }
  return all;
}

std::map<std::string, std::string> Arguments::table(const char* name) const {
  std::map<std::string, std::string> all;
  const Arguments members = object(name);
  for (const auto& [key, value] : members.object_.items()) {
    if (!value.is_null()) all[key] = word_of(value, name, "an object of strings");
  }
  return all;
}

Arguments Arguments::object(const char* name) const {
  // Lua has one empty table for both, and Neovim writes it as a list.
  if (const Json* value = find(name); value != nullptr && *value == Json::array()) return {};
  const Json* value = find(name, &Json::is_object, "an object");
  return value != nullptr ? Arguments(*value) : Arguments();
}

std::vector<Arguments> Arguments::objects(const char* name) const {
  constexpr const char* kWanted = "a list of objects";
  std::vector<Arguments> all;
  if (const Json* list = find(name, &Json::is_array, kWanted)) {
    for (const Json& each : *list) {
      if (!each.is_object()) throw wrong_type(name, kWanted);
      all.emplace_back(each);
    }
  }
  return all;
}

}  // namespace borescope::dap
