#pragma once

#include <array>

#include "core/trace/entry.h"
#include "core/trace/id_table.h"
#include "core/trace/trace.h"

namespace borescope::trace {

// Finds the category, kind, thread, lane or counter of an entry, adding it to the trace if new.
class Catalog {
 public:
  explicit Catalog(Trace& trace) : trace_(trace) {}

  CategoryId category(const Entry& entry);
  KindId kind(const Entry& entry, Kind traits);
  std::uint32_t process(const Entry& entry);
  std::uint32_t thread(const Entry& entry);
  std::uint32_t lane(std::uint32_t thread, LaneRole role, CategoryId category);
  Counter& counter(const Entry& entry, CategoryId category, std::string_view series);

  // True for the events that Borescope's probes write, whose `args` hold ids.
  bool is_own(KindId kind) const { return own_kinds_[kind]; }

 private:
  Trace& trace_;
  IdTable categories_;
  IdTable kinds_;
  IdTable processes_;
  IdTable threads_;
  IdTable lanes_;
  IdTable counters_;
  std::vector<bool> own_kinds_;
};

}  // namespace borescope::trace
