#pragma once

#include <v8-profiler.h>

#include <optional>

#include "core/heap/memory_room.h"
#include "core/record/recorder.h"

namespace borescope::probe {

// Takes a heap snapshot only if it fits in memory and keeps no signal waiting, and stops one that
// turns out otherwise. The snapshot lives as long as this does, and then its memory is given back.
class GuardedSnapshot : v8::ActivityControl {
 public:
  explicit GuardedSnapshot(v8::Isolate* isolate);
  GuardedSnapshot(const GuardedSnapshot&) = delete;
  ~GuardedSnapshot() override;

  // Null if none was taken.
  const v8::HeapSnapshot* get() const { return snapshot_; }
  record::Snapshot outcome() const { return outcome_; }

 private:
  ControlOption ReportProgressValue(std::uint32_t done, std::uint32_t objects) override;
  bool may_go_on(std::uint64_t objects, std::uint64_t room_to_cost);

  v8::Isolate* isolate_;
  heap::Size size_;
  record::Stopping stopping_at_start_;
  std::optional<record::Nanoseconds> hurried_since_;
  bool has_begun_ = false;
  bool knows_objects_ = false;
  const v8::HeapSnapshot* snapshot_ = nullptr;
  record::Snapshot outcome_ = record::Snapshot::kTaken;
};

}  // namespace borescope::probe
