#include "probes/v8/snapshot_guard.h"

#include <malloc.h>

#include <string_view>
#include <utility>

#include "probes/v8/capture.h"

namespace borescope::probe {
namespace {

using record::Snapshot;
using record::Stopping;

// A signal is passed on within a second. A snapshot begins with collections that nothing can stop.
constexpr record::Nanoseconds kTimeInAHurry = 600 * record::kMillisecond;
constexpr std::uint64_t kCostInAHurry = 256 << 20;

}  // namespace

GuardedSnapshot::GuardedSnapshot(v8::Isolate* isolate)
    : isolate_(isolate), stopping_at_start_(stopping_now()) {
  v8::HeapSpaceStatistics space;
  for (std::size_t index = 0; index < isolate->NumberOfHeapSpaces(); ++index) {
    if (!isolate->GetHeapSpaceStatistics(&space, index)) continue;
    size_.bytes += space.space_used_size();
    const std::string_view name = space.space_name();
    if (name.ends_with("large_object_space") && !name.starts_with("code")) {
      size_.large_object_bytes += space.space_used_size();
    }
  }
  has_begun_ = may_go_on(0, 2);
  if (has_begun_) snapshot_ = isolate->GetHeapProfiler()->TakeHeapSnapshot(this);
}

GuardedSnapshot::~GuardedSnapshot() {
  if (!has_begun_) return;
  v8::HeapProfiler& profiler = *isolate_->GetHeapProfiler();
  if (snapshot_) const_cast<v8::HeapSnapshot*>(snapshot_)->Delete();
  // While it has ids, V8 reports every object that it moves, which slows a program that goes on.
  if (profiler.GetSnapshotCount() == 0) profiler.ClearObjectIds();
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

// Half of the room stays the program's. Later reports find out whether others are using it too.
v8::ActivityControl::ControlOption GuardedSnapshot::ReportProgressValue(std::uint32_t,
                                                                        std::uint32_t objects) {
  return may_go_on(objects, std::exchange(knows_objects_, true) ? 1 : 2) ? kContinue : kAbort;
}

bool GuardedSnapshot::may_go_on(std::uint64_t objects, std::uint64_t room_to_cost) {
  size_.objects = objects;
  const std::uint64_t cost = heap::cost_of_snapshot(size_);
  const Stopping stopping = stopping_now();
  if (stopping == Stopping::kAtOnce && !hurried_since_) hurried_since_ = record::now();
  const bool asker_gave_up = stopping_at_start_ != Stopping::kNo && stopping == Stopping::kNo;
  if (asker_gave_up || (hurried_since_ && (cost > kCostInAHurry ||
                                           record::now() > *hurried_since_ + kTimeInAHurry))) {
    outcome_ = Snapshot::kNoTime;
  } else if (heap::memory_room() < room_to_cost * cost) {
    outcome_ = Snapshot::kNoMemory;
  }
  return outcome_ == Snapshot::kTaken;
}

}  // namespace borescope::probe
