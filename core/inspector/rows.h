#pragma once

#include <map>

#include "core/inspector/halt.h"
#include "core/record/events.h"
#include "core/trace/export/spool.h"

namespace borescope::inspector {

// Adds to a spool the records that a probe in one thread would have written.
class Rows {
 public:
  Rows(trace::Spool& spool, Halt& halt, std::uint32_t pid, std::uint32_t tid)
      : spool_(spool), halt_(halt), pid_(pid), tid_(tid) {}

  std::uint64_t new_id() { return spool_.new_id(); }
  // `time` is a reading of the shared clock.
  void add(record::Event event, std::uint64_t time, std::vector<std::uint64_t> fields,
           std::string text = {});
  std::uint64_t intern(const std::string& text);
  std::uint64_t location(const Halt::Frame& frame);
  std::uint64_t stack(const std::vector<Halt::Frame>& frames,
                      record::Builtin builtin = record::Builtin::kOther);
  std::uint64_t script(int id);

 private:
  trace::Spool& spool_;
  Halt& halt_;
  std::uint32_t pid_;
  std::uint32_t tid_;
  std::map<std::string, std::uint64_t> strings_;
  std::map<int, std::uint64_t> scripts_;
  std::map<std::pair<Position, std::string>, std::uint64_t> locations_;
  std::map<std::pair<std::vector<std::uint64_t>, record::Builtin>, std::uint64_t> stacks_;
};

}  // namespace borescope::inspector
