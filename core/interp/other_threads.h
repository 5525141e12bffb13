#pragma once

// In a replay, a shared memory is one thread's view of it, which the log keeps up to date.

#include <cstdint>
#include <optional>

#include "core/interp/externals.h"

namespace borescope::interp {

class Store;

class OtherThreads {
 public:
  struct News {
    bool is_last = false;  // The run cannot go on.
    std::optional<std::uint64_t> result;
  };

  // Before each load, atomic, size, growth and copy from such a memory: writes what the others had
  // by then. `wants_result` is for a wait, notify, size or growth.
  virtual News catch_up(Store& store, bool wants_result) = 0;
  // Before an access that would lie outside it: grows it, if the others had.
  virtual void make_room(Store& store, Memory& memory, std::uint64_t end) = 0;

 protected:
  ~OtherThreads() = default;
};

inline void let_others_grow(Store& store, Memory& memory, AddressRange range) {
  const std::uint64_t end = range.address + range.size;
  if (memory.others != nullptr && end >= range.address && end > memory.contents.size()) {
    memory.others->make_room(store, memory, end);
  }
}

}  // namespace borescope::interp
