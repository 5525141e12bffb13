#include "fuzz/structure/abilities.h"

#include <fmt/format.h>

namespace borescope::fuzz {
namespace {

// The core specification sets few limits, and leaves each engine to choose the others.
bool passes_modest_limits(const Outline& outline, bool counts_too) {
  constexpr std::uint64_t kModestCount = 100;
  constexpr std::uint64_t kModestSize = 16'384;
  bool is_plain_memory = false;
  for (const Part& part : outline.parts()) {
    if (part.kind == PartKind::kLimitsFlags) {
      is_plain_memory = part.space == Space::kMemory && (part.value & 4) == 0;
    } else if (part.kind == PartKind::kSize && part.section != wasm::SectionId::kCode) {
      if (!is_plain_memory && part.value > kModestSize) return true;
    } else if (part.kind == PartKind::kCount || part.kind == PartKind::kNumber) {
      if (counts_too && part.value > kModestCount) return true;
    }
  }
  return false;
}

}  // namespace

std::optional<std::string> excuse(const Abilities& subject, const wasm::InspectedModule& ours) {
  if (ours.error) {
    if (ours.error->fault == wasm::Fault::kOverLimit && !subject.has_our_limits) {
      return "past a limit of ours";
    }
    for (const FeatureProbe* probe : subject.later_proposals) {
      for (const std::string_view refusal : probe->refusals) {
        if (ours.error->message.contains(refusal)) return fmt::format("may use {}", probe->name);
      }
    }
    return std::nullopt;
  }
  const Outline outline(ours.module->bytes);
  const Proposals missing = proposals_used(outline) & subject.lacking;
  for (std::size_t index = 0; index < missing.size(); ++index) {
    if (missing[index]) return fmt::format("needs {}", proposal_probes()[index].name);
  }
  if (passes_modest_limits(outline, !subject.has_our_limits))
    return "may be past a limit of its own";
  return std::nullopt;
}

}  // namespace borescope::fuzz
