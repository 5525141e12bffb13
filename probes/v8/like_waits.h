#pragma once

#include <compare>
#include <deque>
#include <map>
#include <vector>

#include "probes/v8/tracked.h"

namespace borescope::probe {

// All that the spool says of a promise, but for its id and its age.
struct Likeness {
  // A promise of the same group by its position from 1, or else one that many groups share.
  struct Tie {
    std::strong_ordering operator<=>(const Tie& other) const {
      return std::pair(position, shared.id()) <=> std::pair(other.position, other.shared.id());
    }

    std::size_t position = 0;
    TrackedRef shared;
  };

  auto operator<=>(const Likeness&) const = default;

  Stack* stack;
  Tie parent;
  Tie owner;
  std::uint64_t scope;
  std::uint64_t top_level;
  std::uint32_t rounds;
  Tracked::Kind kind;
  Tracked::State state;
  Tracked::Link link;
  bool collected;
};

// Promises that refer to each other and that no other refers to, such as a call, its await and the
// `then` of a `Promise.all`. Oldest first.
using Shape = std::vector<Likeness>;

// For each shape, the promises of its groups, one group after another. Groups with a promise that
// has notes, is `marked` or stands for a crowd are left out.
std::map<Shape, std::vector<Tracked*>> like_waits(std::deque<Tracked>& storage);

}  // namespace borescope::probe
