#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/wasm/decoder.h"
#include "fuzz/subjects/subject.h"

namespace borescope::fuzz {

// How a subject departs from the specification on one module.
struct Difference {
  enum class Kind : std::uint8_t { kAcceptsInvalid, kRefusesValid, kCrash, kHang };

  // The same for every module that shows the same fault.
  std::string key() const;

  Kind kind = Kind::kAcceptsInvalid;
  std::string rule;   // Our message or the subject's, without its numbers, types and names.
  std::string blame;  // The instruction that the subject gets wrong, where that can be told.
  bool is_in_dead_code = false;
  std::string message;  // As it was.
  std::string remark;   // What was found out about its cause.
  std::optional<std::uint32_t> offset;
};

// "accepts-invalid", "refuses-valid", "crash" or "hang".
std::string_view to_string(Difference::Kind kind);

// Asks the subject about a module, and then about variations of it that show where the fault lies.
// Empty if it agrees with Borescope, or has an excuse.
std::optional<Difference> find_difference(const Subject& subject, Connection& connection,
                                          const std::string& bytes);

}  // namespace borescope::fuzz
