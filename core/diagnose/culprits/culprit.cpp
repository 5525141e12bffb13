#include "core/diagnose/culprits/culprit.h"

#include <algorithm>

#include "core/diagnose/culprits/in_use.h"
#include "core/diagnose/wording.h"

namespace borescope::diagnose {
namespace {

// Parsing and following more than this would keep the user waiting.
constexpr std::size_t kMaxFollowedBytes = 12 << 20;

}  // namespace

const source::Flow* Flows::of(std::uint32_t pid) {
  auto [flow, is_new] = flows_.try_emplace(pid);
  if (!is_new) return flow->second.get();
  std::vector<const Code*> counted;
  for (const auto& [_, code] : state_.scripts) {
    if (code.counts.contains(pid)) counted.push_back(&code);
  }
  std::ranges::stable_sort(counted, {}, [](const Code* code) {
    return std::pair(trace::origin_of(code->script.file), code->script.text.text().size());
  });
  std::vector<source::Flow::Unit> units;
  std::size_t bytes = 0;
  for (const Code* code : counted) {
    if ((bytes += code->script.text.text().size()) > kMaxFollowedBytes) break;
    units.push_back({code->script.file, &code->tree(), &code->counts.at(pid)});
  }
  if (!units.empty()) flow->second = std::make_unique<source::Flow>(std::move(units));
  return flow->second.get();
}

void Inquiry::blame(Clue clue, std::string advice) {
  if (!clue.at || clue.at->line == 0) return;
  const bool is_named = std::ranges::any_of(suspects, [&](const Suspect& other) {
    return other.clue.at->line == clue.at->line && other.clue.at->file == clue.at->file;
  });
  if (!is_named) suspects.push_back({std::move(clue), std::move(advice)});
}

void Inquiry::blame(const Stack& stack, std::string what, std::string advice, double time) {
  blame(clue_at(std::move(what), stack, time), std::move(advice));
}

void Inquiry::blame(source::Node node, std::string what, std::string advice) {
  blame({std::move(what), state.location_of(node)}, std::move(advice));
}

void Inquiry::blame_origin(std::string what, std::string advice) {
  if (!leaf()) return;
  const auto own = std::ranges::find_last_if(
      chain, [](const Promise* step) { return step->stack->user_frame() != nullptr; });
  const Promise* shown = isolate.look && !own.empty() ? own.front() : leaf();
  blame(*shown->stack, std::move(what), std::move(advice), leaf()->time);
}

void find_suspects(Inquiry& inquiry, bool is_cycle) {
  const auto try_in_turn = [&](std::initializer_list<void (*)(Inquiry&)> rules) {
    for (const auto rule : rules) {
      // A second explanation would only weaken the first.
      if (inquiry.suspects.empty()) rule(inquiry);
    }
  };
  if (is_cycle) blame_cycle(inquiry);
  try_in_turn({blame_reentry, blame_lock_order, blame_late_listener, blame_swallowed_failure,
               blame_last_deed, blame_unreleased});
  // The other rules would blame the lock for doing its job.
  if (inquiry.suspects.empty() && inquiry.leaf() && is_in_use(inquiry.chain)) {
    inquiry.advice =
        "The facts point at no line. An earlier call that asked for the same may still hold it: "
        "see what its release waits for.";
    return;
  }
  try_in_turn({blame_blocked_stage, blame_early_end, blame_never_called});
  blame_last_sight(inquiry);
}

bool shows_a_fault(PromiseSpan chain) {
  const Promise& leaf = *chain.back();
  const auto has_failed = [](const Object* stage) { return stage->state == ObjectState::kFailed; };
  return !leaf.notes_of(NoteKind::kRejected).empty() ||
         std::ranges::any_of(leaf.stages, has_failed) || is_a_leaked_lock(chain) || reenters(chain);
}

}  // namespace borescope::diagnose
