#include <borescope/timeline.h>
#include <inttypes.h>
#include <stdio.h>

static void log_message(const char* message) {
  printf("log: %s\n", message);
}

void engine_start(const char* spool_path) {
  borescope_start("toy 1.0", spool_path, log_message);
  borescope_begin("never ends");
}

// Enough spans for the spool to grow by several segments.
void engine_work(void) {
  borescope_span* outer = borescope_begin("work");
  for (int index = 0; index < 35000; ++index) borescope_end(borescope_begin("step"));
  borescope_counter("depth", -2.5);
  borescope_end(outer);
}

void engine_collect(void) {
  const uint64_t start = borescope_now();
  while (borescope_now() < start + 3000000) continue;
  const borescope_gc_pause pauses[] = {
      {"minor", start, start + 1000000, 250000, 1000, 24},
      {"full", start + 1000000, start + 3000000, 500000, UINT64_C(5) << 32, 4096}};
  borescope_record_gc(&pauses[0]);
  borescope_record_gc(&pauses[1]);
  printf("engine_collect: %" PRIxPTR "\n", (uintptr_t)engine_collect);
}
