#pragma once

#include <span>

#include "core/debug/values/datum_reader.h"

namespace borescope::replay {

// Carries out DWARF's location expressions.
class Locator {
 public:
  // For expressions that need no frame.
  explicit Locator(const DatumReader& reader) : reader_(reader) {}
  // `frame` counts the thread's frames from the innermost, and runs the code of `function`.
  Locator(const DatumReader& reader, const interp::Thread& thread, std::uint32_t frame,
          const dwarf::Block& function)
      : reader_(reader), thread_(&thread), frame_(frame), function_(&function) {}

  // `object` is on the stack to begin with.
  Datum locate(const dwarf::Location& location, const dwarf::Type& type,
               std::optional<std::uint64_t> object = {}) const;

 private:
  using Operations = std::span<const dwarf::Operation>;
  // What the operations of one piece leave.
  struct Outcome {
    std::string_view absence;
    std::uint64_t number = 0;
    std::optional<std::string> bytes;  // The value. Without them, `number` is its address.
    Home home;
  };

  Outcome run(Operations operations, std::optional<std::uint64_t> object, bool is_frame_base) const;
  std::optional<interp::Value> fetch(const dwarf::Operation& operation, Home& home) const;
  void add_piece(Datum& datum, const Outcome& outcome, std::uint64_t size) const;

  const DatumReader& reader_;
  const interp::Thread* thread_ = nullptr;
  std::uint32_t frame_ = 0;
  const dwarf::Block* function_ = nullptr;
};

}  // namespace borescope::replay
