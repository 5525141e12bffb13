#include "probes/v8/snapshot_guard.h"

#include <malloc.h>

#include <string_view>
#include <utility>

#include "probes/v8/capture.h"
#include "probes/v8/memory_room.h"

namespace borescope::probe {
namespace {

using record::Snapshot;
using record::Stopping;

// Upper bounds, measured on V8 11.3 and 14, of what a snapshot and our search of it take.
constexpr std::uint64_t kFixedCost = 32 << 20;
constexpr std::uint64_t kCostPerObject = 250;
constexpr std::uint64_t kCostPerByte = 8;
// V8 keeps a buffer of 1 KB for the name of each index of the longest array. It reports no progress
// inside an object, and does not tell which of the large ones are arrays.
constexpr std::uint64_t kCostPerLargeObjectByte = 140;

// A signal is passed on within a second. A snapshot begins with collections that nothing can stop.
constexpr record::Nanoseconds kTimeInAHurry = 600 * record::kMillisecond;
constexpr std::uint64_t kCostInAHurry = 256 << 20;

}  // namespace

GuardedSnapshot::GuardedSnapshot(v8::Isolate* isolate)
    : isolate_(isolate), stopping_at_start_(stopping_now()) {
  v8::HeapSpaceStatistics space;
  for (std::size_t index = 0; index < isolate->NumberOfHeapSpaces(); ++index) {
    if (!isolate->GetHeapSpaceStatistics(&space, index)) continue;
    heap_bytes_ += space.space_used_size();
    const std::string_view name = space.space_name();
    if (name.ends_with("large_object_space") && !name.starts_with("code")) {
      large_object_bytes_ += space.space_used_size();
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
  const std::uint64_t cost = kFixedCost + objects * kCostPerObject + heap_bytes_ * kCostPerByte +
                             large_object_bytes_ * kCostPerLargeObjectByte;
  const Stopping stopping = stopping_now();
  if (stopping == Stopping::kAtOnce && !hurried_since_) hurried_since_ = record::now();
  const bool asker_gave_up = stopping_at_start_ != Stopping::kNo && stopping == Stopping::kNo;
  if (asker_gave_up || (hurried_since_ && (cost > kCostInAHurry ||
                                           record::now() > *hurried_since_ + kTimeInAHurry))) {
    outcome_ = Snapshot::kNoTime;
  } else if (memory_room() < room_to_cost * cost) {
    outcome_ = Snapshot::kNoMemory;
  }
  return outcome_ == Snapshot::kTaken;
}

}  // namespace borescope::probe
