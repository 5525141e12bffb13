// Records the Boehm collector's pauses. Its events come with its lock held, and some with every
// other thread stopped, perhaps inside malloc. So those only note the time.

#include <dlfcn.h>
#include <gc/gc.h>
#include <gc/gc_mark.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <utility>

#include "borescope/timeline.h"
#include "probes/preload/lookup.h"

namespace borescope::bdwgc {
namespace {

struct Collection {
  bool is_full = false;  // An incremental collection has no events of its own for start and end.
  bool marked = false;
  std::uint64_t start = 0;
  std::uint64_t stopped_at = 0;
  std::uint64_t marking_ns = 0;
  std::uint64_t bytes_before = 0;
};

constinit void* host_callback = nullptr;
constinit decltype(&GC_get_prof_stats) read_statistics = nullptr;
constinit decltype(&GC_enumerate_reachable_objects_inner) visit_marked = nullptr;
constinit Collection current;
constinit std::uint64_t last_live_bytes = 0;

GC_prof_stats_s statistics() {
  GC_prof_stats_s numbers = {};
  read_statistics(&numbers, sizeof numbers);
  return numbers;
}

// The collector's statistics count whole blocks and it sweeps lazily, so only its marks say how
// much is garbage.
std::uint64_t live_bytes() {
  std::uint64_t total = 0;
  borescope_span* span = borescope_begin("borescope counts live objects");
  if (!span) return 0;
  visit_marked(
      [](void*, std::size_t bytes, void* sum) { *static_cast<std::uint64_t*>(sum) += bytes; },
      &total);
  borescope_end(span);
  return total;
}

void begin(bool is_full) {
  current = {.is_full = is_full, .start = borescope_now()};
}

void finish(const char* kind) {
  const std::uint64_t end = borescope_now();
  const GC_prof_stats_s numbers = statistics();
  const std::uint64_t after =
      current.marked ? last_live_bytes = live_bytes() : current.bytes_before;
  const borescope_gc_pause pause = {
      .kind = kind,
      .start = current.start,
      .end = end,
      .marking_ns = current.marking_ns,
      .heap_bytes = after,
      .freed_bytes = current.bytes_before - std::min(after, current.bytes_before)};
  current = {};
  borescope_record_gc(&pause);
  borescope_counter("heap size, bytes",
                    static_cast<double>(numbers.heapsize_full - numbers.unmapped_bytes));
}

void stop_world() {
  if (current.start == 0) begin(/*is_full=*/false);
  current.stopped_at = borescope_now();
  current.marked = false;
  const GC_prof_stats_s numbers = statistics();
  const std::uint64_t held = last_live_bytes + numbers.bytes_allocd_since_gc;
  current.bytes_before = held - std::min<std::uint64_t>(held, numbers.expl_freed_bytes_since_gc);
}

void count_marking() {
  const std::uint64_t time = borescope_now();
  current.marking_ns += time - current.stopped_at;
  current.stopped_at = time;
}

// A collector that was built without threads has no events for stopping and starting the world.
void follow(GC_EventType event, GC_EventType previous) {
  switch (event) {
    case GC_EVENT_START:
      return begin(/*is_full=*/true);
    case GC_EVENT_MARK_START:
      if (previous == GC_EVENT_POST_STOP_WORLD) return;
      if (previous == GC_EVENT_MARK_START) current = {};  // That marking was given up.
      [[fallthrough]];
    case GC_EVENT_PRE_STOP_WORLD:
      return stop_world();
    case GC_EVENT_MARK_END:
      current.marked = true;
      return count_marking();
    case GC_EVENT_POST_START_WORLD:
      count_marking();
      if (!current.marked) finish("abandoned");
      return;
    case GC_EVENT_RECLAIM_END:
      if (!current.is_full) finish("incremental");
      return;
    case GC_EVENT_END:
      return finish("full");
    default:
      return;
  }
}

void on_event(GC_EventType event) {
  static constinit GC_EventType previous = GC_EVENT_END;
  if (event < GC_EVENT_THREAD_SUSPENDED) follow(event, std::exchange(previous, event));
  if (void* callback = __atomic_load_n(&host_callback, __ATOMIC_ACQUIRE)) {
    reinterpret_cast<GC_on_collection_event_proc>(callback)(event);
  }
}

void** leave_untraced(const char* reason) {
  std::fprintf(stderr, "borescope: the Boehm collector of %s runs untraced: it %s\n",
               program_invocation_short_name, reason);
  return nullptr;
}

}  // namespace

#define FIND(function) reinterpret_cast<decltype(&function)>(dlsym(collector, #function))

extern "C" BORESCOPE_API void** borescope_attach_bdwgc(void* collector) {
  const auto version = FIND(GC_get_version);
  const auto get_callback = FIND(GC_get_on_collection_event);
  const auto set_callback = FIND(GC_set_on_collection_event);
  // Without threads there is no lock, and so no function that does without it.
  void* unlocked = dlsym(collector, "GC_get_prof_stats_unsafe");
  read_statistics =
      unlocked ? reinterpret_cast<decltype(read_statistics)>(unlocked) : FIND(GC_get_prof_stats);
  visit_marked = FIND(GC_enumerate_reachable_objects_inner);
  if (!version || !get_callback || !set_callback || !read_statistics || !visit_marked) {
    return leave_untraced("is older than 7.6");
  }
  // Recording allocates, which a collector that stands in for malloc cannot do while it collects.
  if (preload::library_of(dlsym(RTLD_DEFAULT, "malloc")).dli_fbase ==
      preload::library_of(reinterpret_cast<void*>(version)).dli_fbase) {
    return leave_untraced("stands in for malloc");
  }
  char engine[32];
  std::snprintf(engine, sizeof engine, "bdwgc %u.%u.%u", version() >> 16, version() >> 8 & 0xff,
                version() & 0xff);
  if (!borescope_start(engine, nullptr, nullptr)) return nullptr;
  host_callback = reinterpret_cast<void*>(get_callback());
  set_callback(on_event);
  return &host_callback;
}

}  // namespace borescope::bdwgc
