#pragma once

#include "core/replay/symbols.h"

namespace borescope::replay {

// A call as the source has it: one of the thread's frames, or a call that was inlined into that.
struct Frame {
  bool is_inlined() const { return block != nullptr && block->routine().parent != nullptr; }
  const dwarf::Block* routine() const { return block != nullptr ? &block->routine() : nullptr; }
  // The module's own text: see `printable`.
  std::string name() const;
  std::optional<wasm::SourceLocation> source() const;
  // "add at 0x2a (add.c:3:10)"
  std::string describe() const;
  // Whether it is part of how a C, C++ or Rust program gives up.
  bool is_giving_up() const;

  std::uint32_t wasm_frame = 0;  // Its index in the thread.
  const interp::Function* function = nullptr;
  std::uint32_t offset = 0;
  const ModuleSymbols* module = nullptr;  // Null in the host.
  const dwarf::Block* block = nullptr;    // Its innermost, if it has DWARF.
  const dwarf::Block* callee = nullptr;   // The inlined call that it is making.
};

// Innermost first, of at most `most` of the thread's frames.
std::vector<Frame> frames_of(const interp::Thread& thread, const Symbols& symbols,
                             std::uint32_t most = UINT32_MAX);

// The innermost that is not of a standard library, a toolchain's runtime or a package of Cargo's.
// 0 if all are.
std::size_t find_users_frame(std::span<const Frame> frames);

// A line for each frame, and one for the rest of a recursion. Past `limit` lines, the middle is
// left out. It is printable.
std::string backtrace_text(std::span<const Frame> frames, std::uint64_t limit = 40);

}  // namespace borescope::replay
