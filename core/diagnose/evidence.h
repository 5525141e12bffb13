#pragma once

#include <span>

#include "core/diagnose/state.h"

namespace borescope::diagnose {

// A past event that may explain why the end of a chain is pending.
struct Clue {
  Evidence evidence;
  std::string advice;  // Empty unless it is likely to be the explanation.
};

// The most telling first.
std::vector<Clue> clues_for(const Isolate& isolate, std::span<const Promise* const> chain);

// The latest call that got, from the same place as `leaf`, a promise that did settle.
const Note* last_to_pass(const Isolate& isolate, const Promise& leaf);

// Whether the chain listens for an event that had already been emitted when it began to.
bool came_too_late(const Isolate& isolate, std::span<const Promise* const> chain);

// `what`, at the most telling frame of `stack`.
Evidence evidence_at(std::string what, const Stack& stack, double time);

std::string spelled_duration(double microseconds);
// "a Socket" or "an Interface".
std::string with_article(const std::string& noun);

}  // namespace borescope::diagnose
