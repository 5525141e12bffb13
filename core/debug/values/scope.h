#pragma once

#include "core/debug/values/datum_text.h"
#include "core/debug/values/expression.h"

namespace borescope::replay {

// The values that one frame sees, while the run rests at a step. Cheap to copy.
class Scope {
 public:
  // `frame` counts the thread's frames from the innermost, and may be past the last. `block` is
  // where in that frame's function, which matters when calls are inlined into it.
  Scope(const interp::Store& store, const interp::Thread& thread, const Symbols& symbols,
        std::uint32_t frame, const dwarf::Block* block);

  const DatumReader& reader() const { return reader_; }
  const CodeScope& code() const { return code_; }
  std::uint32_t frame() const { return frame_; }
  // The frame's, or that of the nearest Wasm beneath it, or the last one made. Null if none.
  const interp::Instance* instance() const { return reader_.instance(); }
  // Addresses mean the instance's first memory, until this is called.
  Result<> choose_memory(std::uint64_t index);

  Result<Datum> evaluate(std::string_view text) const;
  Result<Datum> evaluate(const Expression& expression) const;
  Result<bool> holds(const Expression& condition) const;

  struct Target {
    interp::Place place;
    std::optional<Datum> datum;  // If it was named in the source language.
  };
  // What can be watched: a value in memory, a Wasm global, or an address and perhaps a size, as in
  // "account->balance", "$sp", "0x400", "*0x400" and "$p+8 2".
  Result<Target> target(std::string_view text) const;
  Result<Target> target(const Datum& datum) const;  // Where it lies.
  // Where a pointer or a number points, or where anything else lies; and perhaps a size.
  Result<interp::AddressRange> range(std::string_view text) const;

  enum class Variables : std::uint8_t { kAll, kParameters, kLocals };
  // The parameters first, and then the locals from the innermost block outwards.
  std::vector<NamedDatum> variables(Variables which = Variables::kAll) const;
  // Those of the frame's compilation unit.
  std::vector<NamedDatum> global_variables() const;
  // What the Wasm itself has, by the names that expressions give it. The stack is bottom first.
  std::vector<NamedDatum> wasm_locals() const;
  std::vector<NamedDatum> wasm_stack() const;
  std::vector<NamedDatum> wasm_globals() const;

 private:
  Datum read(const dwarf::Variable& variable) const;
  NamedDatum named(const dwarf::Variable& variable) const;
  Datum value_of(const Expression& expression) const;
  Datum operand(const Expression& expression, std::size_t index) const;
  Datum wasm_value(Expression::Kind list, __int128 index) const;

  const interp::Thread* thread_;
  std::uint32_t frame_;
  DatumReader reader_;
  CodeScope code_;
};

}  // namespace borescope::replay
