#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/wasm/decoder.h"
#include "fuzz/structure/proposals.h"

namespace borescope::fuzz {

// How the language that a subject takes differs from Borescope's.
struct Abilities {
  Proposals lacking;
  std::vector<const FeatureProbe*> later_proposals;
  bool has_our_limits = false;  // On counts. They are those of Borescope's own V8.
};

// Why the subject may disagree with our verdict without either being wrong. Empty if it may not.
std::optional<std::string> excuse(const Abilities& subject, const wasm::InspectedModule& ours);

}  // namespace borescope::fuzz
