#pragma once

#include <atomic>
#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/interp/host.h"
#include "core/interp/store.h"
#include "core/wasm/opcode.h"

namespace borescope::interp {

enum class State : std::uint8_t {
  kStopped,  // Before the first step.
  kRunning,
  kPaused,
  kFinished,
  kTrapped,
};
std::string_view to_string(State state);

enum class StopReason : std::uint8_t {
  kArrived,     // It did the steps that were asked for.
  kReturned,    // The call stack became shallower than asked for.
  kBreakpoint,  // Before that instruction.
  kWatchpoint,  // After the write.
  kTrapCaught,  // The last step trapped, and the host carried on.
  kThrown,      // The last step threw a new exception, or called the host which did.
  kInterrupted,
  kEnded,      // The state is finished or trapped.
  kBeginning,  // Only from a debugger that was going backwards.
};

struct CodeLocation {
  const wasm::Module* module = nullptr;
  std::uint32_t offset = 0;
  auto operator<=>(const CodeLocation&) const = default;
};

// Bytes of a memory, or a global.
struct Place {
  enum class Kind : std::uint8_t { kMemory, kGlobal };
  Kind kind = Kind::kMemory;
  std::uint32_t address = 0;  // Of the memory or the global, in the store.
  AddressRange range;

  bool overlaps(const Place& other) const;
  bool operator==(const Place&) const = default;
};

struct FrameInfo {
  const Function* function = nullptr;  // May be the host's: its arguments are its locals.
  std::uint32_t offset = 0;            // Of the next instruction, or of the call in progress.
  std::uint64_t first_step = 0;        // The step after the call that made this frame.
};

struct MemoryAccess {
  std::uint32_t memory = 0;  // Its address in the store.
  AddressRange range;
  bool is_write = false;
};

struct StepEffect {
  std::uint64_t step = 0;
  const Function* function = nullptr;
  std::uint32_t offset = 0;
  wasm::Opcode opcode = wasm::Opcode::kNop;
  std::vector<Value> popped;  // Bottom first.
  std::vector<Value> pushed;  // A call pushes only if the host answers it within the step.
  std::optional<MemoryAccess> access;
  const Function* host_callee = nullptr;
  bool is_engine_dependent = false;  // It made a NaN, or is relaxed SIMD.
};

// The steps so far whose results another engine may give differently.
struct EngineDependence {
  std::uint64_t count = 0;
  std::uint64_t first_step = 0;
  std::uint64_t last_step = 0;
};

struct RunLimits {
  std::uint32_t least_depth = 0;  // Stop at the first step with fewer frames than this.
  const std::atomic<bool>* interrupt = nullptr;  // Looked at after bulk work and host calls.
  bool stops_at_throws = false;
};

class Machine;

// Executes a host's program, and counts its steps exactly. Between runs it rests before a step, or
// at the end. One store can serve several threads, one after the other.
class Thread {
 public:
  static constexpr std::uint64_t kNoLimit = UINT64_MAX;

  // Lets the host run up to the first step.
  Thread(Store& store, Host& host);
  ~Thread();

  // Executes `steps` steps, unless something stops it sooner. A breakpoint at the instruction
  // that it starts from does not; one that it arrives at is always reported.
  StopReason run(std::uint64_t steps, const RunLimits& limits = {});
  // As run(1), and says what the step did. The run must not have ended.
  StopReason step(StepEffect& effect);
  // The same before the fact: all but `pushed` and the flags. For a trap, the step that trapped.
  std::optional<StepEffect> preview() const;

  State state() const;
  bool has_ended() const { return state() == State::kFinished || state() == State::kTrapped; }
  std::uint64_t steps() const;
  const std::vector<Value>& results() const;  // When finished.
  // The latest. When trapped, the frames are as they were before its instruction.
  const std::optional<Trap>& trap() const;
  const EngineDependence& engine_dependence() const;

  // Frame 0 is the innermost. A stack is bottom first; a caller's lacks the arguments that it gave.
  std::uint32_t depth() const;
  FrameInfo frame(std::uint32_t index) const;
  std::vector<Value> locals(std::uint32_t frame) const;
  std::optional<Value> local(std::uint32_t frame, std::uint64_t index) const;
  std::vector<Value> stack(std::uint32_t frame) const;

  // Whether any call has ever changed its depth: see HostAction::buried_under.
  bool has_moved_frames() const;

  // Each replaces the previous set. A location is the offset of a step, in every instance of its
  // module. Only functions that have a breakpoint, and pages that are watched, run more slowly.
  void set_breakpoints(std::vector<CodeLocation> locations);
  void set_watchpoints(std::vector<Place> places);
  bool is_at_breakpoint() const;
  // What the last run's final step wrote, if that was watched.
  const std::optional<Place>& watch_hit() const;
  // The step that threw a new exception, or called the host which did, if the last run ended for
  // that or was of one step.
  std::optional<std::uint64_t> throw_hit() const;

  // The thread alone: the store and the host have their own.
  struct Snapshot;
  std::shared_ptr<const Snapshot> snapshot() const;
  static std::size_t size_of(const Snapshot& snapshot);
  // Restore the store first.
  void restore(const Snapshot& snapshot);

 private:
  std::unique_ptr<Machine> machine_;
};

}  // namespace borescope::interp
