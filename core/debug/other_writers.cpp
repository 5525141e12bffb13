#include "core/debug/other_writers.h"

#include <algorithm>

namespace borescope::replay {
namespace {

// How far the times of two threads may be off: by the log's resolution, or by a browser's clocks.
constexpr std::uint64_t kSlackNanoseconds[] = {1'000, 2'000'000};
constexpr int kMostWritesTried = 1000;
constexpr std::uint64_t kLongestStride = 1 << 22;

std::uint64_t time_of(const Debugger& debugger) {
  return debugger.program().threads->nanoseconds();
}

const interp::Memory* raced_memory(const Debugger& debugger, std::uint32_t address) {
  const auto& memories = debugger.store().memories();
  return address < memories.size() && memories[address].is_raced ? &memories[address] : nullptr;
}

// What has yet to be added to the memory is zero.
std::string bytes_at(const Debugger& debugger, const interp::Place& place) {
  const auto bytes =
      debugger.store().memories()[place.address].read(place.range.address, place.range.size);
  return bytes ? std::string(*bytes) : std::string(place.range.size, '\0');
}

bool is_about_to_write(const Debugger& debugger, const interp::Place& place) {
  const std::optional<interp::StepEffect> next = debugger.thread().preview();
  return next && next->access && next->access->is_write && next->access->memory == place.address &&
         next->access->range.overlaps(place.range);
}

// To the first step that is known to have begun after `time`, or to the end.
void go_past(Debugger& debugger, std::uint64_t time, const Debugger& reader) {
  debugger.go_to(0);
  std::uint64_t early = 0;
  for (std::uint64_t stride = 1024; time_of(debugger) <= time;
       stride = std::min(2 * stride, kLongestStride)) {
    if (debugger.thread().has_ended() || reader.is_interrupted()) return;
    early = debugger.step();
    debugger.go_to(early + stride);
  }
  std::uint64_t late = debugger.step();
  while (late - early > 1) {
    debugger.go_to(early + (late - early) / 2);
    (time_of(debugger) <= time ? early : late) = debugger.step();
  }
  debugger.go_to(late);
}

// Goes back to a step of its own that left the bytes as the reader found them.
bool go_to_matching_write(Debugger& debugger, const interp::Place& place,
                          const ForeignBytes& found) {
  const interp::Place changed{place.kind, place.address, found.changed};
  for (int tried = 0; tried < kMostWritesTried; ++tried) {
    if (debugger.go_to_last_write(changed).reason != interp::StopReason::kWatchpoint) return false;
    if (!is_about_to_write(debugger, changed)) continue;
    const std::uint64_t step = debugger.step();
    const auto [start, size] = debugger.thread().preview()->access->range;
    const std::uint64_t from = std::max(start, place.range.address) - place.range.address;
    const std::uint64_t count = start + size - place.range.address - from;
    debugger.return_to(step + 1);
    const bool matches =
        bytes_at(debugger, place).substr(from, count) == found.bytes.substr(from, count);
    debugger.return_to(step);
    if (matches) return true;
  }
  return false;
}

}  // namespace

std::optional<ForeignBytes> foreign_bytes(Debugger& debugger, const interp::Place& place) {
  if (!debugger.program().threads || place.kind != interp::Place::Kind::kMemory ||
      debugger.thread().has_ended() || raced_memory(debugger, place.address) == nullptr ||
      place.range.size > debugger.store().memories()[place.address].contents.size() ||
      is_about_to_write(debugger, place)) {
    return std::nullopt;
  }
  const std::uint64_t step = debugger.step();
  const std::string before = bytes_at(debugger, place);
  debugger.return_to(step + 1);
  ForeignBytes found{
      .place = place, .bytes = bytes_at(debugger, place), .found_at = time_of(debugger)};
  debugger.return_to(step);
  if (found.bytes == before) return std::nullopt;
  const std::size_t first = std::ranges::mismatch(before, found.bytes).in1 - before.begin();
  const std::size_t end =
      before.rend() - std::mismatch(before.rbegin(), before.rend(), found.bytes.rbegin()).first;
  found.changed = {place.range.address + first, end - first};
  return found;
}

std::optional<OtherWriter> find_other_writer(const Debugger& reader, const ForeignBytes& found) {
  const SharingThreads& threads = *reader.program().threads;
  std::optional<OtherWriter> latest;
  for (const std::uint64_t slack : kSlackNanoseconds) {
    for (const std::uint64_t thread : threads.all) {
      if (thread == threads.own || reader.is_interrupted()) continue;
      Result<Program> program = threads.open(thread, /*bounded=*/true);
      if (!program) continue;
      const auto other = std::make_shared<Debugger>(std::move(*program));
      go_past(*other, found.found_at + slack, reader);
      // A log does not say which of its shared memories is which of another's.
      interp::Place place = found.place;
      const std::uint64_t end = other->step();
      const std::uint32_t count = other->store().memories().size();
      for (place.address = 0; place.address < count; ++place.address) {
        other->return_to(end);
        if (raced_memory(*other, place.address) && go_to_matching_write(*other, place, found))
          break;
      }
      if (place.address < count && (!latest || time_of(*other) > time_of(*latest->debugger))) {
        latest = {thread, other, place};
      }
    }
    if (latest) break;
  }
  return reader.is_interrupted() ? std::nullopt : latest;
}

}  // namespace borescope::replay
