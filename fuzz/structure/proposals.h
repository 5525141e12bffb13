#pragma once

#include <bitset>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/structure/outline.h"

namespace borescope::fuzz {

// What Borescope has and a subject may lack.
enum class Proposal : std::uint8_t {
  kSignExtension,
  kSaturation,
  kMultiValue,
  kBulkMemory,
  kReferenceTypes,
  kSimd,
  kRelaxedSimd,
  kThreads,
  kTailCalls,
  kExtendedConstants,
  kMultiMemory,
  kMemory64,
  kTable64,
  kTags,
  kLegacyExceptions,
  kExceptionReferences,
  kMixedExceptions,
  kFunctionReferences,
  kGc,
};
using Proposals = std::bitset<static_cast<std::size_t>(Proposal::kGc) + 1>;

struct FeatureProbe {
  std::string_view name;
  std::string module;  // A subject that accepts it has the feature.
  // For a feature that Borescope lacks: parts of the messages with which it refuses its uses.
  std::vector<std::string_view> refusals;
};

// In the order of Proposal.
const std::vector<FeatureProbe>& proposal_probes();
// Proposals after WebAssembly 3.0.
const std::vector<FeatureProbe>& later_proposal_probes();

// An invalid module, whose only fault is that a numeric operand in dead code has the wrong type.
std::string dead_code_probe();

// Also counts the encodings that came with a proposal, such as a padded index of memory 0.
Proposals proposals_used(const Outline& outline);

}  // namespace borescope::fuzz
