#pragma once

// What functions are lowered to. Each has two forms, which share one frame layout: its locals, the
// exceptions that `rethrow` may need, then a slot for each height of the operand stack.
//
// The exact form checks the step count before every step, and leaves every value in its slot. The
// fast form has no checks: it folds local.get, local.set and constants into the operations that
// use them, and hands results on in a register. The two agree at calls and at the heads of loops.
//
// Steps are counted without touching a counter. With `left` as the number of steps in the rest of
// the function's text, `credit = steps still allowed - left` does not change in straight-line code.
// Jumps, calls and returns adjust it. While it is not negative, the fast form cannot overrun.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "core/interp/externals.h"
#include "core/interp/trap_code.h"
#include "core/wasm/instruction.h"

namespace borescope::interp {

struct Context;

// Handlers call each other as tail calls, so these stay in registers.
#define HANDLER_PARAMETERS                                           \
  const Op *op, [[maybe_unused]] std::byte *frame, Context &context, \
      [[maybe_unused]] PagedMemory *memory, std::int64_t credit,     \
      [[maybe_unused]] std::uint64_t accumulator, [[maybe_unused]] double float_accumulator

// Returns the operation at which the handlers gave up control: see Context::exit.
using Handler = const Op* (*)(HANDLER_PARAMETERS);

// Carries out a rare or long instruction. It finds the operands in order, and puts the results in
// their place. If it traps, it has changed nothing.
using Executor = TrapCode (*)(Context& context, Instance& instance,
                              const wasm::Instruction& instruction, Slot* operands);

// Computes a SIMD operation. True if the result may differ between engines.
using VectorKernel = bool (*)(Slot& result, const Slot& first, const Slot& second,
                              const Slot& third, std::uint32_t lane);

struct Detail {
  Executor executor;
  Instance* instance;
  wasm::Instruction instruction;
};

// Slots are named by their offset in bytes from the frame's base.
struct Op {
  Handler handler = nullptr;
  union {
    std::uint32_t result = 0;
    std::int32_t jump;  // In bytes, from this operation.
    std::uint32_t type_id;
    std::uint32_t count;
  };
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  union {
    std::uint32_t third = 0;
    std::int32_t credit_change;  // Of a jump.
    std::uint32_t left;          // Of a tick, before its step. Of a call or a return, after it.
    std::int32_t small_constant;
  };
  union {
    std::uint64_t constant = 0;
    Function* function;
    Global* global;
    Table* table;
    const Tag* tag;
    const Detail* detail;
    const Op* fast_twin;
    VectorKernel kernel;
  };
};

// A value that the fast form has not put in its slot: a constant, or a copy of a local.
struct DeferredValue {
  std::uint32_t slot = 0;
  bool is_constant = false;
  bool is_vector = false;
  std::uint64_t source = 0;  // The constant, or the local's slot.
};

// Where an operation came from. A position numbers a function's reachable steps in text order.
struct Site {
  std::uint32_t position = 0;
  std::uint32_t first_deferred = 0;  // Only for an operation that can give up control.
  std::uint32_t deferred_count = 0;
  std::uint32_t label = 0;  // Of a jump.
};

struct Label {
  std::uint32_t op = 0;
  std::uint32_t position = 0;
};

struct Form {
  bool contains(const Op* op) const { return op >= ops.data() && op < ops.data() + ops.size(); }

  std::vector<Op> ops;
  std::vector<Site> sites;  // One for each operation.
  std::vector<DeferredValue> deferred;
  std::vector<Label> labels;
  std::vector<std::uint32_t> meeting_points;  // The operations at which the two forms agree.
  std::deque<Detail> details;
};

constexpr std::uint32_t kNone = UINT32_MAX;

// Stacks share their lower parts, so a typed stack for every step takes linear space.
struct StackEntry {
  wasm::ValueType type;
  std::uint32_t below = kNone;
};

struct StepInfo {
  std::uint32_t offset = 0;
  std::uint32_t tick = 0;  // In the exact form. The step's own operation, if it has one, is next.
  std::uint32_t height = 0;
  std::uint32_t top_before = kNone;
  std::uint32_t top_after = kNone;
  std::uint32_t pop_count = 0;
  std::uint32_t push_count = 0;
  std::uint32_t try_block = kNone;
};

struct Catch {
  const Tag* tag = nullptr;  // Null catches all.
  bool pushes_reference = false;
  std::uint32_t values_slot = 0;
  std::uint32_t rethrow_slot = kNone;
  std::uint32_t label = 0;
};

struct TryBlock {
  std::vector<Catch> catches;
  std::uint32_t outer = kNone;
};

struct Code {
  bool has_exact_form() const { return !exact.ops.empty(); }
  const Form& form_of(const Op* op) const { return fast.contains(op) ? fast : exact; }
  const Site& site_of(const Op* op) const {
    const Form& form = form_of(op);
    return form.sites[op - form.ops.data()];
  }
  const Op* tick(std::uint32_t position) const { return &exact.ops[steps[position].tick]; }

  std::vector<wasm::ValueType> locals;
  std::uint32_t rethrow_slot_count = 0;
  std::uint32_t step_count = 0;
  bool has_try_blocks = false;
  bool has_breakpoints = false;
  Form fast;

  // These are made when they are first needed.
  Form exact;
  std::vector<StepInfo> steps;  // By position.
  std::vector<StackEntry> stack_entries;
  std::vector<TryBlock> try_blocks;
};

// Makes function.code, with its fast form.
void lower(Function& function);
// Adds the exact form, unless it is there.
const Code& exact_code(const Function& function);

}  // namespace borescope::interp
