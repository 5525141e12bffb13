#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/interp/host.h"

namespace borescope::replay::wasi {

// Those of WASI's error numbers that are not simply the system's, translated.
enum class Errno : std::uint16_t {
  kSuccess = 0,
  kAgain = 6,
  kBadDescriptor = 8,
  kFault = 21,
  kInvalid = 28,
  kInputOutput = 29,
  kNameTooLong = 37,
  kNotDirectory = 54,
  kNotSocket = 57,
  kNotSupported = 58,
  kNotPermitted = 63,
  kCannotSeek = 70,
};

Errno from_errno();
// For a system call that returns less than zero when it fails.
inline Errno checked(long result) {
  return result < 0 ? from_errno() : Errno::kSuccess;
}

template <typename T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

struct IoVector {
  std::uint32_t address;
  std::uint32_t size;
};

// One call in progress. It reads the module's memory, but only notes what is to be written there:
// its answer is all that a repeat of the run needs. An address outside the memory is a fault.
class Call {
 public:
  Call(std::span<const interp::Value> arguments, const interp::Memory* memory)
      : arguments_(arguments), memory_(memory) {}

  std::uint64_t operator[](int index) const { return arguments_[index].bits; }

  std::string_view view(std::uint64_t address, std::uint64_t size);
  template <typename T>
  std::vector<T> array(std::uint64_t address, std::uint64_t count) {
    const std::string_view bytes = view(address, count * sizeof(T));
    std::vector<T> items(bytes.size() / sizeof(T));
    std::ranges::copy(bytes, reinterpret_cast<char*>(items.data()));
    return items;
  }
  // Those of a read or a write, and how many bytes they hold.
  std::pair<std::vector<IoVector>, std::uint64_t> io_vectors();
  bool has_fault() const { return has_fault_; }

  // These return kSuccess.
  Errno put(std::uint64_t address, std::string_view bytes);
  Errno put_u32(std::uint64_t address, std::uint32_t value) {
    return put(address, bytes_of(value));
  }
  Errno put_u64(std::uint64_t address, std::uint64_t value) {
    return put(address, bytes_of(value));
  }
  Errno scatter(std::span<const IoVector> vectors, std::string_view bytes);

  // The writes, each after its address and size, and last the error number.
  std::string answer(Errno result) &&;

 private:
  std::span<const interp::Value> arguments_;
  const interp::Memory* memory_;
  std::string writes_;
  bool has_fault_ = false;
};

// Makes the writes of an answer and returns its error number, unless it is damaged.
std::optional<Errno> apply_answer(std::string_view answer, interp::Memory* memory);

}  // namespace borescope::replay::wasi
