#pragma once

// Where an await stands in its function, and a call among the statements around it.

#include "core/source/tree.h"

namespace borescope::source {

struct Suspension {
  Node node;               // An `await`, a `yield` or a `for await`.
  bool is_direct = false;  // The call at the position is its very operand.

  std::uint32_t keyword_offset() const;
};

// The one that a frame at `position` leads to next.
Suspension suspension_at(Node position);

enum class Loop : std::uint8_t { kNone, kEndless, kCanEnd };

struct WaitShape {
  // The nearest one that runs for as long as there is work. A function that calls itself is one.
  Loop loop = Loop::kNone;
  bool mid_round = false;    // The await is for the round's work, and not for the next input.
  bool owes_output = false;  // After it, or after its loop, the function prints or exits.
  bool gathers = false;      // After its loop, the function uses what the rounds have built.
  bool work_follows = false;
};

// `wait` is a suspension, or a call of `then`.
WaitShape shape_of(Node wait);

// Whether its function starts nothing more after a call.
bool is_last_deed(Node call);
bool awaits_after(Node call);
// Whether the result of a call is put in a variable, a field or a collection.
bool is_kept(Node call);
bool prints(Node code);
// `new Promise(() => {})`.
bool has_empty_executor(Node call);
// Whether an executor puts its resolver where that of the next call will replace it.
bool overwrites_its_resolver(Node call);

}  // namespace borescope::source
