#include "core/recording/module_plan.h"
#include "core/recording/touched_pages.h"
#include "probes/wasm/recorder_library.h"

extern const char kProbeRecorderScript[];

namespace borescope::probe {
namespace {

using Bytes = RecorderLibrary::Bytes;

Bytes bytes_of(const std::string& text) {
  return {text.data(), text.size()};
}

void plan(Bytes module, void (*take)(const RecorderLibrary::Plan&, void*), void* taker) {
  const recording::ModulePlan made = recording::plan_module({module.data, module.size});
  take({bytes_of(made.attachment), bytes_of(made.json), bytes_of(made.rewritten),
        bytes_of(made.bridge)},
       taker);
}

std::uint64_t hash(Bytes memory) {
  return recording::hash_touched_pages(
      {reinterpret_cast<const std::uint8_t*>(memory.data), memory.size});
}

}  // namespace

extern "C"
    [[gnu::visibility("default")]] constinit const RecorderLibrary BORESCOPE_RECORDER_LIBRARY = {
        kProbeRecorderScript, plan, hash};

}  // namespace borescope::probe
