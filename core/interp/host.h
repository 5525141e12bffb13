#pragma once

#include <any>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/interp/store.h"

namespace borescope::interp {

struct Trap {
  std::string message;
  // The instruction. It counts as a step, and has no effect. Null and 0 if no Wasm was running.
  const Function* function = nullptr;
  std::uint32_t offset = 0;
  std::uint64_t step = 0;
  bool is_host_failure = false;  // From HostAction::fail.
  bool is_exception = false;     // An uncaught one.
};

// Why the host has control.
struct HostEvent {
  enum class Kind : std::uint8_t {
    kStart,     // Nothing has run yet.
    kCalled,    // Wasm called the host's `function` with `values`.
    kReturned,  // The host's innermost call returned `values`,
    kThrew,     // or ended in `exception`,
    kTrapped,   // or in a trap with `message`.
  };

  Kind kind = Kind::kStart;
  std::uint64_t step = 0;   // How many have been executed.
  std::uint32_t depth = 0;  // How many host functions are running. 0 is the top level.
  // The innermost of those, or null at the top level.
  const Function* function = nullptr;
  const Instance* caller = nullptr;  // Of kCalled, unless the host called itself.
  std::vector<Value> values;
  Reference exception;
  std::string message;
  const Trap* cause = nullptr;  // Of kThrew and kTrapped: the instruction where it began.
};

// What the host does next. Values must be as many as the function's type says, and of its kinds.
struct HostAction {
  enum class Kind : std::uint8_t { kCall, kReturn, kThrow, kTrap, kFinish, kFail };

  // At the top level, or from inside a host function.
  static HostAction call(Function& function, std::vector<Value> arguments) {
    return {Kind::kCall, &function, std::move(arguments)};
  }
  // These three leave the innermost host function. At the top level, the last two end the run as
  // trapped. In answer to kTrapped, trap() passes the same trap on.
  static HostAction give(std::vector<Value> results) {
    return {Kind::kReturn, nullptr, std::move(results)};
  }
  static HostAction raise(Reference exception) { return {Kind::kThrow, nullptr, {}, exception}; }
  static HostAction trap(std::string message) {
    return {Kind::kTrap, nullptr, {}, {}, std::move(message)};
  }
  // Ends the run, at any depth. In answer to kTrapped or kThrew, it ends as trapped, with the
  // frames as they were. In answer to kReturned, those values are its results.
  static HostAction finish() { return {Kind::kFinish}; }
  // Ends the run where it is, because the host cannot go on: a replay has diverged, say.
  static HostAction fail(std::string message) {
    return {Kind::kFail, nullptr, {}, {}, std::move(message)};
  }

  Kind kind = Kind::kFinish;
  Function* function = nullptr;
  std::vector<Value> values;
  Reference exception;
  std::string message;
  // For the three that leave a host function: how many others have begun since, and go on. Its call
  // from the host is first moved to the top of the stack. That is how JSPI is replayed.
  std::uint32_t buried_under = 0;
};

// The program around the Wasm. It is a state machine and never on the native stack while Wasm
// runs, so a checkpoint can be taken at any step, however deeply the two have called each other.
class Host {
 public:
  virtual ~Host() = default;

  // May instantiate modules, and change anything in the store. From the same state it must do the
  // same again, and without repeating any effect on the outside world.
  virtual HostAction resume(Store& store, const HostEvent& event) = 0;

  // Asked once at every memory.grow and table.grow, which fails unless it agrees.
  virtual bool allows_growth(Store& /*store*/) { return true; }

  // Its state outside the store, such as a position in a log. Every checkpoint holds one.
  virtual std::any save() const = 0;
  virtual void restore(const std::any& saved) = 0;
};

}  // namespace borescope::interp
