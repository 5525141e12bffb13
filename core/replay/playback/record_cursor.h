#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/interp/store.h"
#include "core/recording/host_log.h"

namespace borescope::replay {

// Thrown inside the player, and caught before it answers the interpreter.
struct PlaybackFault {
  enum class Kind : std::uint8_t {
    kDiverged,  // The replay did something else than the recording.
    kDamaged,   // The log asks for what no recorder would.
  };
  Kind kind = Kind::kDamaged;
  std::string message;
};

[[noreturn]] void diverge(std::string message);
[[noreturn]] void reject(std::string message);

// Reads the items of one record as the things of a store. A log is untrusted: every index is
// checked, and every value against its type. Types hold the store's ids.
class RecordCursor {
 public:
  // `host_value_count` numbers the host's values, which have nothing else to tell them apart.
  RecordCursor(const recording::Record& record, interp::Store& store,
               std::uint64_t& host_value_count)
      : items_(record.items), store_(store), host_value_count_(host_value_count) {}

  interp::Store& store() const { return store_; }
  bool at_end() const { return items_.empty(); }
  // Passes over the next item if it has this code.
  bool take(recording::Code code);
  std::uint64_t number();
  std::uint64_t bits64();
  std::string_view bytes();

  // These read an owner.
  interp::Function& function() { return owned(&interp::Instance::functions); }
  interp::Memory& memory() { return owned(&interp::Instance::memories); }
  interp::Table& table() { return owned(&interp::Instance::tables); }
  interp::Global& global() { return owned(&interp::Instance::globals); }
  interp::Tag& tag() { return owned(&interp::Instance::tags); }
  const interp::Instance& instance(std::uint64_t number) const;

  // From the host. Nothing for a reference of another type, for which V8 throws a TypeError.
  std::optional<interp::Value> try_value(wasm::ValueType type);
  interp::Value value(wasm::ValueType type);
  std::vector<interp::Value> values(std::span<const wasm::ValueType> types);
  interp::Reference reference();
  // Something of the host's that the log has no id for.
  interp::Reference anonymous() { return interp::Reference::host(host_value_count_++); }

  // To the host: diverges unless the log has the same. `what` is such as "argument".
  void expect(const interp::Value& value, std::string_view what, std::size_t position);
  void expect(std::span<const interp::Value> values, std::string_view what);

 private:
  const recording::Item& next();
  const recording::Item& next(recording::Code code);
  interp::Reference resolve(const recording::Item& item) const;
  bool has_type(interp::Reference reference, wasm::ValueType type) const;
  bool matches(const recording::Item& item, const interp::Value& value);
  std::string describe(const recording::Item& item, wasm::ValueType type) const;

  template <typename T>
  T& owned(std::vector<T*> interp::Instance::* list) {
    const std::vector<T*>& all = instance(number()).*list;
    const std::uint64_t index = number();
    if (index >= all.size()) reject("an index is not in its module");
    return *all[index];
  }

  std::span<const recording::Item> items_;
  interp::Store& store_;
  std::uint64_t& host_value_count_;
};

}  // namespace borescope::replay
