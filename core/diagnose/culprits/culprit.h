#pragma once

// The lines most likely to need the change. Each rule goes by one kind of fact, and none knows a
// package.

#include <memory>
#include <span>

#include "core/diagnose/wait_graph.h"
#include "core/source/flow.h"

namespace borescope::diagnose {

constexpr std::size_t kMaxCulprits = 3;

using PromiseSpan = std::span<const Promise* const>;

// The flow of values in each process, which is worked out when first needed.
class Flows {
 public:
  explicit Flows(const State& state) : state_(state) {}

  // Null if the process has no counts.
  const source::Flow* of(std::uint32_t pid);

 private:
  const State& state_;
  std::map<std::uint32_t, std::unique_ptr<source::Flow>> flows_;
};

struct Suspect {
  Clue clue;
  std::string advice;  // What follows from that fact.
};

// A stuck chain, and the suspects so far.
struct Inquiry {
  const Promise* leaf() const { return chain.empty() ? nullptr : chain.back(); }
  // Each of these adds nothing for a place that cannot be shown.
  void blame(Clue clue, std::string advice);
  void blame(const Stack& stack, std::string what, std::string advice, double time = 0);
  void blame(source::Node node, std::string what, std::string advice);
  // Where the user's code made the promise at the end, or asked a library for it. A heap may show
  // only where that code waits.
  void blame_origin(std::string what, std::string advice);

  const State& state;
  const Isolate& isolate;
  PromiseSpan chain;                    // Empty for a request that has no promise.
  const RootRecord* request = nullptr;  // On whose behalf it waits.
  Flows* flows = nullptr;
  // What it waits for may simply not have come yet, so code that has not run says nothing.
  bool may_be_in_flight = false;
  std::vector<Suspect> suspects;
  std::string advice;  // For when there are none.
  double doubt = 0;    // About the first of them. It grows with each step of inference.
};

void blame_cycle(Inquiry& inquiry);
void blame_reentry(Inquiry& inquiry);
void blame_lock_order(Inquiry& inquiry);
void blame_late_listener(Inquiry& inquiry);
void blame_swallowed_failure(Inquiry& inquiry);
void blame_last_deed(Inquiry& inquiry);
void blame_unreleased(Inquiry& inquiry);
void blame_blocked_stage(Inquiry& inquiry);
void blame_early_end(Inquiry& inquiry);
void blame_never_called(Inquiry& inquiry);
void blame_last_sight(Inquiry& inquiry);
// Follows back from callbacks that should have been called. Empty `advice` leaves it to the facts.
void blame_uncalled(Inquiry& inquiry, std::span<const source::Node> callbacks, const char* advice);

// Runs every rule that applies to a wait, the surest first, until one has named a suspect.
void find_suspects(Inquiry& inquiry, bool is_cycle);

// Whether the chain listens for an event that had already been emitted when it began to.
bool came_too_late(const Isolate& isolate, PromiseSpan chain);
// Whether the chain waits for a lock or a slot that an outer step of its own holds.
bool reenters(PromiseSpan chain);
// Whether it holds one lock and waits for another, while another chain does the opposite.
bool crosses_another(PromiseSpan chain);
// Whether it waits for something that an earlier caller took and did not give back.
bool is_a_leaked_lock(PromiseSpan chain);
// Whether something went wrong for this chain, beyond its having to wait.
bool shows_a_fault(PromiseSpan chain);

}  // namespace borescope::diagnose
