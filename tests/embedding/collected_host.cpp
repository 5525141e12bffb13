// A program of the Boehm collector, which knows nothing of Borescope.
//
//   collected_host halves|threads|incremental

#define GC_THREADS
#include <gc/gc.h>

#include <cstdio>
#include <cstring>

namespace {

constexpr int kObjects = 100'000;
constexpr int kObjectBytes = 63;  // With the byte that the collector adds, 64.

int collections = 0;
int markings = 0;
void** kept = nullptr;

void count_event(GC_EventType event) {
  collections += event == GC_EVENT_END;
  markings += event == GC_EVENT_MARK_END;
}

// Every block stays half full, so none of them becomes free.
void drop_every_other_object() {
  kept = static_cast<void**>(GC_MALLOC(kObjects * sizeof(void*)));
  for (int index = 0; index < kObjects; ++index) kept[index] = GC_MALLOC(kObjectBytes);
  GC_gcollect();
  for (int index = 0; index < kObjects; index += 2) kept[index] = nullptr;
  GC_gcollect();
}

void* make_garbage(void*) {
  void* list = nullptr;
  for (int index = 0; index < 5 * kObjects; ++index) {
    auto* cell = static_cast<void**>(GC_MALLOC(kObjectBytes));
    *cell = index % 5000 == 0 ? nullptr : list;
    list = cell;
  }
  return nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  GC_set_on_collection_event(count_event);
  GC_INIT();
  if (std::strcmp(argv[1], "halves") == 0) {
    drop_every_other_object();
  } else if (std::strcmp(argv[1], "incremental") == 0) {
    GC_enable_incremental();
    make_garbage(nullptr);
  } else {
    pthread_t threads[3];
    for (pthread_t& thread : threads) pthread_create(&thread, nullptr, make_garbage, nullptr);
    for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  }
  std::printf(R"({"collections": %d, "markings": %d, "heap": %zu, "callback_is_ours": %s})",
              collections, markings, GC_get_heap_size(),
              GC_get_on_collection_event() == count_event ? "true" : "false");
}
