#pragma once

// Puts any engine's spans, counters and collections on Borescope's timeline. This is C99.
//
//   borescope_start("myscheme 1.0", NULL, NULL);
//   borescope_span* span = borescope_begin("compile");
//   borescope_end(span);
//
// Any thread may call anything here, but not from a signal handler. While nothing records, every
// call does nothing. Names are UTF-8, are copied, and should come from a small set, since each
// different one is kept for good. A call with a name takes a lock and may call malloc, so a
// collector reports a pause after it has restarted the world.

#include <stdint.h>

#define BORESCOPE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

// Begins to record, and returns 1 if it does. Under `borescope run` it joins that recording.
// Otherwise it makes `spool_path`, or records nothing if that is null. `log` takes the rare
// message, such as that the disk is full; null means standard error. A process has one recording.
BORESCOPE_API int borescope_start(const char* engine, const char* spool_path,
                                  void (*log)(const char* message));

// The timeline's clock: CLOCK_MONOTONIC, in nanoseconds.
BORESCOPE_API uint64_t borescope_now(void);

// A slice of the calling thread. Spans nest, and each is ended once. One that was never ended,
// because the program crashed or hung in it, shows as unfinished.
typedef struct borescope_span borescope_span;
BORESCOPE_API borescope_span* borescope_begin(const char* name);
BORESCOPE_API void borescope_end(borescope_span* span);

// A graph for the whole process. A name that ends in "bytes" is shown as a size.
BORESCOPE_API void borescope_counter(const char* name, double value);

typedef struct borescope_gc_pause {
  const char* kind;     // Such as "minor" or "full".
  uint64_t start;       // From borescope_now().
  uint64_t end;         // From borescope_now().
  uint64_t marking_ns;  // The part of the pause in which the world was stopped for marking.
  uint64_t heap_bytes;  // In use afterwards.
  uint64_t freed_bytes;
} borescope_gc_pause;

// A collection that the calling thread has finished. `borescope info` totals these, and the viewer
// draws the heap in use from them.
BORESCOPE_API void borescope_record_gc(const borescope_gc_pause* pause);

// Records the libraries that were loaded after borescope_start(), so that their addresses can be
// named later.
BORESCOPE_API void borescope_note_modules(void);

#ifdef __cplusplus
}
#endif
