#pragma once

// Finds tests by what all runners do: they call a function that was given to `it`, `test` or a
// hook, and wait for what it returns.

#include "core/diagnose/state.h"

namespace borescope::diagnose {

struct TestCall {
  const Promise* promise;
  std::string name;   // With the titles of its suites, as they are written.
  std::string title;  // Its own.
  bool is_awaited;    // By the runner. Otherwise it is a `then` in a test that takes `done`.
};

// Oldest first.
std::vector<TestCall> pending_test_calls(const Isolate& isolate);

}  // namespace borescope::diagnose
