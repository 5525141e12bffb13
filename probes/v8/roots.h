#pragma once

#include <deque>
#include <string_view>

#include "probes/v8/isolate_probe.h"

namespace borescope::probe {

// The tests and requests of one isolate. Each is named by the scope that its promises carry.
class Roots {
 public:
  explicit Roots(IsolateProbe& probe) : probe_(probe) {}

  // `name` is an interned string.
  std::uint64_t begin(record::ScopeKind kind, std::uint64_t name, std::string_view text);
  // Makes `promise` the one that stands for the root.
  void set_promise(std::uint64_t scope, Tracked& promise);
  // Part of an answer was sent, so the root is of `kind` and its time is now.
  void feed(std::uint64_t scope, record::ScopeKind kind);
  void end(std::uint64_t scope);
  // Nobody is waiting for the root any more, although it may still finish.
  void abandon(std::uint64_t scope);
  // Keeps the root and all that it waits for as they are now, whatever happens to them later.
  void give_up(std::uint64_t scope);

 private:
  record::Slot* find(std::uint64_t scope) const;

  IsolateProbe& probe_;
  std::deque<std::uint64_t> abandoned_;
  int snapshots_taken_ = 0;
};

}  // namespace borescope::probe
