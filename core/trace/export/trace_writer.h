#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace borescope::trace {

constexpr int kWrittenFormatVersion = 3;

// Appends nanoseconds as microseconds with three decimals, without floating point.
void append_microseconds(std::string& json, std::uint64_t nanoseconds);

// Writes a trace, one event on each line. Call the groups of methods in the order below.
class TraceWriter {
 public:
  using Sink = std::function<void(std::string_view)>;

  struct Event {
    std::string_view name;
    std::string_view category;
    char phase = 'X';
    std::uint64_t start = 0;     // Nanoseconds since the trace began.
    std::uint64_t duration = 0;  // For 'X'.
    std::uint32_t pid = 1;
    std::uint32_t tid = 1;
    std::uint64_t id = 0;   // For spans and flows.
    std::string_view args;  // JSON members, without the braces.
  };

  explicit TraceWriter(Sink sink);

  void name_process(std::uint32_t pid, std::string_view name);
  void name_thread(std::uint32_t pid, std::uint32_t tid, std::string_view name);
  void write(const Event& event);

  // `limits` says, in sentences, what the trace lacks.
  void begin_metadata(const std::vector<std::string>& limits, std::uint64_t dropped_events);

  // Compresses them, unless they are few.
  void attach(std::string_view name, std::uint32_t pid, std::string_view bytes);

  // Begins another member of `metadata.borescope`, whose value append() then writes.
  void begin_member(std::string_view key);
  void append(std::string_view json);

  void finish();

  // Keeps a copy of `metadata.borescope`, less the attachments, to take once it is finished.
  void keep_metadata() { metadata_ = "{"; }
  std::string take_metadata() { return std::move(metadata_ += '}'); }

 private:
  void write_name(std::string_view kind, std::uint32_t pid, std::uint32_t tid,
                  std::string_view name);
  void end_attachments();
  void flush_if_full();

  Sink sink_;
  std::string buffer_;
  std::string metadata_;
  bool list_is_empty_ = true;
  bool in_attachments_ = false;
};

}  // namespace borescope::trace
