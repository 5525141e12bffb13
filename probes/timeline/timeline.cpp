#include "borescope/timeline.h"

#include <algorithm>
#include <bit>

#include "core/record/modules.h"
#include "core/record/recorder.h"

namespace record = borescope::record;
using record::Event;

namespace {

std::uint64_t name_id(const char* name) {
  return name ? record::intern(name) : 0;
}

void count(record::Nanoseconds time, std::uint64_t name, double value) {
  record::emit(Event::kHostCounter, time, time, {name, std::bit_cast<std::uint64_t>(value)});
}

// A counter of the process, since any thread may be the one that collects a shared heap.
void count_heap(record::Nanoseconds time, std::uint64_t bytes) {
  count(time, record::intern_static("heap in use, bytes"), static_cast<double>(bytes));
}

}  // namespace

int borescope_start(const char* engine, const char* spool_path, void (*log)(const char*)) {
  return record::start({.engine = engine ? engine : "", .own_spool = spool_path, .log = log});
}

uint64_t borescope_now() {
  return record::now();
}

borescope_span* borescope_begin(const char* name) {
  if (!record::active()) return nullptr;
  const std::uint64_t id = name_id(name);
  return reinterpret_cast<borescope_span*>(record::open(Event::kHostSpan, record::now(), {id}));
}

void borescope_end(borescope_span* span) {
  if (span) record::close(reinterpret_cast<record::Slot*>(span), record::now());
}

void borescope_counter(const char* name, double value) {
  if (record::active()) count(record::now(), name_id(name), value);
}

void borescope_record_gc(const borescope_gc_pause* pause) {
  if (!pause || !record::active()) return;
  const std::uint64_t end = std::max(pause->start, pause->end);
  count_heap(pause->start, pause->heap_bytes + pause->freed_bytes);
  record::emit(Event::kGcPause, pause->start, end,
               {0, name_id(pause->kind), pause->heap_bytes, pause->freed_bytes, pause->marking_ns});
  count_heap(end, pause->heap_bytes);
}

void borescope_note_modules() {
  record::note_loaded_modules();
}
