#pragma once

// Writes this process's records to a spool. Any thread may call anything here, and nothing changes
// errno. While no recording is active, every call is harmless and does nothing.

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "core/record/clock.h"
#include "core/record/events.h"
#include "core/record/spool_format.h"
#include "core/record/variables.h"

namespace borescope::record {

using Fields = std::initializer_list<std::uint64_t>;
using Log = void (*)(const char* message);

struct Start {
  const char* engine = "";
  const char* own_spool = nullptr;  // Made with `settings` unless kSpoolVariable names one to join.
  SpoolSettings settings;
  Log log = nullptr;  // Standard error by default.
};

// Begins to record, once for each process. False if there is no spool or it cannot be used.
bool start(const Start& options);
bool active();
SpoolHeader& shared_header();  // Only after start() has succeeded.
void log(std::string_view message);

// Unique across the processes of a spool, and never zero.
std::uint64_t new_id();
std::uint32_t thread_id();

// Appends a record. It takes no lock and, but for one call in some hundreds, enters no kernel.
void emit(Event event, Nanoseconds start, Nanoseconds end, Fields fields,
          std::string_view text = {});

inline void emit_now(Event event, Fields fields, std::string_view text = {}) {
  const Nanoseconds time = now();
  emit(event, time, time, fields, text);
}

// Opens a record that can be changed in place. It is never null, and fields not given are zero.
Slot* open(Event event, Nanoseconds start, Fields fields, std::string_view text = {});
// Frees a slot, on any thread, leaving no record.
void release(Slot* slot);
// Moves a slot to the timeline and frees it.
void close(Slot* slot, Nanoseconds end, std::string_view text = {});

// The id of a string, which is written once and kept. Zero for an empty one. Takes a lock.
std::uint64_t intern(std::string_view text);
// For text that lives, unchanged, as long as the process. It takes the lock only once per thread.
std::uint64_t intern_static(const char* text);
// Writes `bytes` as the part of string `id` that starts at `offset`.
void write_string(std::uint64_t id, std::uint64_t offset, std::string_view bytes);
// Zeroed bytes of string `id`, at most kMaxTextBytes, to fill in later. Null if there is no room.
char* reserve_string(std::uint64_t id, std::uint64_t offset, std::size_t size);
void note_gap(Gap what, std::string_view subject = {});
// A remark of the Wasm recorder's, which `replay` lists as it stands.
void note_limit(std::string_view reason);

// A slice that lasts as long as this object.
class Span {
 public:
  Span(Event event, Fields fields) : slot_(open(event, now(), fields)) {}
  Span(const Span&) = delete;
  ~Span() { close(slot_, now()); }

  std::uint64_t& operator[](std::size_t field) { return (*slot_)[field]; }
  Nanoseconds start() const { return slot_->start; }

 private:
  Slot* slot_;
};

}  // namespace borescope::record
