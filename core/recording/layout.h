#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/wasm/module.h"

namespace borescope::recording {

// The control memory, which all recorded instances of a realm share with the recorder.
constexpr std::uint32_t kHostIsRunningAddress = 0;  // A byte: 1 makes a function ask its guard.
// The next two bytes are the recorder's alone.
constexpr std::uint32_t kAccessesAddress = 8;  // An i64: see *access* in host_log.h.
constexpr std::uint32_t kChangesAddress = 64;  // The bytes that the changes hook reports.
constexpr std::uint32_t kMaxChangeBytes = 32 << 10;

// The hooks table begins with these.
constexpr std::uint32_t kChangesHook = 0;  // (memory: i32, address: f64, size: i32)
constexpr std::uint32_t kOrderHook = 1;    // (result: f64), for shared memories.
constexpr std::uint32_t kFirstGuardHook = 2;
// What the order hook may get in place of a result.
constexpr std::int32_t kNoResult = -2;
constexpr std::int32_t kAboutToWait = -3;

// The functions that are appended for each memory. None of them traps.
enum class Helper : std::uint8_t {
  kCatchUp,        // (address, size: i64): reports what the host wrote there, and shadows it.
  kCatchUpAtLoad,  // (address): the same for the widest load. If the memory is shared, as kCatchUp
                   // but for bytes that have just been read.
  kGrow,           // As memory.grow, for both.
};
constexpr std::uint32_t kHelpersPerMemory = 3;

// Whether JavaScript can call, or be called as, a function of this type.
bool crosses_to_javascript(const wasm::Module& module, const wasm::DefinedType& type);

// Where things are in a rewritten module. Types and functions are appended, so they keep their
// indices. Shadows, the control memory and the hooks table are imported, which moves the module's
// own memories and tables; nothing outside a module can see those indices.
class Layout {
 public:
  explicit Layout(const wasm::Module& module);

  std::uint32_t memory(std::uint32_t original) const {
    return original < imported_memories_ ? original : original + memory_count_ + 1;
  }
  std::uint32_t shadow(std::uint32_t original) const { return imported_memories_ + original; }
  std::uint32_t control() const { return imported_memories_ + memory_count_; }
  std::uint32_t table(std::uint32_t original) const {
    return original < imported_tables_ ? original : original + 1;
  }
  std::uint32_t hooks() const { return imported_tables_; }

  std::uint32_t helper(std::uint32_t memory, Helper which) const {
    return function_count_ + memory * kHelpersPerMemory + static_cast<std::uint32_t>(which);
  }
  std::uint32_t helper_type(std::uint32_t memory, Helper which) const;

  // A guard takes a function's index, the function and its arguments, and calls it for the host.
  // Only functions that the host could get hold of have one, which those of one type share.
  std::optional<std::uint32_t> guard_hook(std::uint32_t function) const;
  // The module's types that have a guard, in the order of their hooks.
  const std::vector<std::uint32_t>& guarded_types() const { return guarded_types_; }
  std::uint32_t hook_count() const { return kFirstGuardHook + guarded_types_.size(); }
  std::uint32_t hook_type(std::uint32_t hook) const { return type_count_ + hook; }

  // Those of the hooks, and then those of the helpers.
  std::vector<wasm::DefinedType> appended_types() const;

 private:
  const wasm::Module& module_;
  std::uint32_t type_count_;
  std::uint32_t function_count_;
  std::uint32_t memory_count_;
  std::uint32_t imported_memories_;
  std::uint32_t imported_tables_;
  std::vector<std::uint32_t> guarded_types_;
  std::vector<std::uint32_t> hook_by_function_;  // 0 for none.
};

}  // namespace borescope::recording
