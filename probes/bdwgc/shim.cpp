// The part of the preload that finds the Boehm collector, and loads the probe for it.

#include "probes/bdwgc/attach.h"
#include "probes/preload/lookup.h"

#define INITIALIZE "GC_init"
#define SET_CALLBACK "GC_set_on_collection_event"
#define GET_CALLBACK "GC_get_on_collection_event"

// Null unless the program links the collector.
extern "C" __attribute__((weak, visibility("default"))) unsigned GC_get_version();

namespace borescope::bdwgc {

void initialize() STANDS_IN(INITIALIZE);
void set_callback(void* callback) STANDS_IN(SET_CALLBACK);
void* get_callback() STANDS_IN(GET_CALLBACK);

namespace {

using preload::library_of;
using preload::real;

void* followed_library = nullptr;
void** host_callback = nullptr;

template <typename Function>
void follow_collector_of(Function* function) {
  if (followed_library || !function) return;
  const Dl_info library = library_of(reinterpret_cast<void*>(function));
  followed_library = library.dli_fbase;
  // The handle stays open, and with it the collector.
  void* collector = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  void* probe = collector ? preload::load_beside_shim("probe-bdwgc.so") : nullptr;
  if (probe) host_callback = reinterpret_cast<Attach>(dlsym(probe, kAttachSymbol))(collector);
}

// A process may hold a second collector, which is left alone.
template <typename Function>
bool is_followed(Function* function) {
  return host_callback &&
         library_of(reinterpret_cast<void*>(function)).dli_fbase == followed_library;
}

// A program need not call GC_init, and the collector's own call of it may not come through here.
__attribute__((constructor)) void follow_linked_collector() {
  follow_collector_of(GC_get_version);
}

}  // namespace

void initialize() {
  const auto function = real(initialize, INITIALIZE, CALLER);
  follow_collector_of(function);
  if (function) function();
}

void set_callback(void* callback) {
  const auto function = real(set_callback, SET_CALLBACK, CALLER);
  if (is_followed(function)) {
    __atomic_store_n(host_callback, callback, __ATOMIC_RELEASE);
  } else if (function) {
    function(callback);
  }
}

void* get_callback() {
  const auto function = real(get_callback, GET_CALLBACK, CALLER);
  if (is_followed(function)) return __atomic_load_n(host_callback, __ATOMIC_ACQUIRE);
  return function ? function() : nullptr;
}

}  // namespace borescope::bdwgc
