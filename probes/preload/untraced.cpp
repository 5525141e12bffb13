// Notes in the spool that this Node has no probe. It uses nothing of V8's, so any Node can load it.

#include "core/record/command_line.h"
#include "core/record/recorder.h"

namespace {

namespace record = borescope::record;

void note_untraced(record::Gap reason) {
  if (record::start({})) record::note_gap(reason, record::short_command_line("/proc/self/cmdline"));
}

}  // namespace

// For the shim.
extern "C" __attribute__((visibility("default"))) void borescope_note_forbidding_options() {
  note_untraced(record::Gap::kNodeOptions);
}

// For register.cjs, which loads this as an addon.
extern "C" __attribute__((visibility("default"))) void* napi_register_module_v1(void*, void*) {
  note_untraced(record::Gap::kNodeBuild);
  return nullptr;
}
