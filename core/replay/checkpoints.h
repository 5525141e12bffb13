#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <memory>
#include <set>

#include "core/interp/thread.h"

namespace borescope::replay {

struct CheckpointPolicy {
  std::size_t budget_bytes = 512'000'000;  // Of memory.
  std::uint64_t first_interval = 1 << 20;  // In steps. It doubles whenever the budget is spent.
  // Before the interval grows past this, pages go to a temporary file.
  std::uint64_t widest_interval = 1 << 25;
  std::uint64_t file_budget_bytes = 4'000'000'000;
};

// Saved states of a run, evenly spaced and within a budget. The first is at step 0 and is always
// kept. A few more follow the user around, to make moves backwards from there cheap.
class Checkpoints {
 public:
  Checkpoints(interp::Store& store, interp::Host& host, interp::Thread& thread,
              const CheckpointPolicy& policy);

  // The first step after `step` at which one is due.
  std::uint64_t next_due(std::uint64_t step) const { return (step / interval_ + 1) * interval_; }
  void save_if_due();
  void save_nearby();

  // The step of the last one that is not after `step`.
  std::uint64_t at_or_before(std::uint64_t step) const;
  void restore(std::uint64_t step);
  // False only if nothing wrote to `place` between two steps. `from` is that of a checkpoint.
  bool may_have_written(const interp::Place& place, std::uint64_t from, std::uint64_t to) const;

  std::size_t count() const { return saved_.size(); }
  // In memory.
  std::size_t bytes() const { return store_.vault().resident_bytes() + own_bytes_; }
  std::uint64_t file_bytes() const { return store_.vault().file_bytes(); }

 private:
  struct Checkpoint {
    interp::Store::Snapshot store;
    std::any host;
    std::shared_ptr<const interp::Thread::Snapshot> thread;
    std::size_t own_bytes = 0;
  };

  void save(std::shared_ptr<const interp::Thread::Snapshot> thread);
  std::size_t cost(const interp::Thread::Snapshot& thread) const;
  void erase(std::uint64_t step);
  void erase_farthest_nearby();
  std::size_t room() const;
  void thin();

  interp::Store& store_;
  interp::Host& host_;
  interp::Thread& thread_;
  CheckpointPolicy policy_;
  std::uint64_t interval_;
  std::map<std::uint64_t, Checkpoint> saved_;
  std::set<std::uint64_t> nearby_;
  std::size_t own_bytes_ = 0;
};

}  // namespace borescope::replay
