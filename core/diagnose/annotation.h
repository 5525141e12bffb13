#pragma once

// A finding as a remark on one line of a repository.

#include "core/diagnose/diagnosis.h"

namespace borescope::diagnose {

struct Annotation {
  enum class Level : std::uint8_t { kRemark, kWarning, kError };

  Level level;
  std::optional<Location> at;  // The line that the reader can best act on.
  std::string message;
  std::vector<Clue> related;  // The other places of the finding. Each has a location.
};

Annotation annotation_of(const Finding& finding);

// Empty for a file that is not under `checkout`.
std::string path_in(const std::string& checkout, const Location& at);

}  // namespace borescope::diagnose
