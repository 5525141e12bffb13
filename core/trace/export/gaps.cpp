#include "core/trace/export/gaps.h"

#include <fmt/format.h>

#include "core/record/facts.h"
#include "core/trace/export/fields.h"

namespace borescope::trace {
namespace {

std::string worded(record::Gap gap, const std::string& subject) {
  switch (gap) {
    using enum record::Gap;
    case kNodeHooks:
      return "Timers, emitters and the end of the program could not be watched.";
    case kNodeInternal:
      return fmt::format("This Node lacks {}, so what depends on it was not watched.", subject);
    case kV8Internal:
      return fmt::format("This V8's {} is not as the probe expects, so it was not used.", subject);
    case kPlatform:
      return "This Node's platform could not be wrapped, as when V8 is linked statically, so the "
             "trace has no platform tasks and no phases of Wasm compile jobs.";
    case kContextHooks:
      return "Wasm compile jobs could not be watched in one context.";
    case kWasmRecorder:
      return "Wasm not recorded: the host links its own probes, which have no recorder.";
    case kNodeOptions:
      return fmt::format("`{}` ran untraced: its options forbid addons, or reading the probe.",
                         subject);
    case kNodeBuild:
      return fmt::format(
          "`{}` ran untraced: only the usual builds of Node 20, 22, 24 and 26 have a probe.",
          subject);
    case kWorkerOptions:
      return fmt::format("The worker `{}` ran untraced: its options forbid addons.", subject);
    case kStacks:
      return "The program ran through more stacks than are kept, so some lack places.";
    case kDrains:
      return "With `--promises off`, a server's microtask drains are recorded only for its first "
             "requests.";
    case kGuestIsolate:
      return fmt::format(
          "{} makes V8 isolates of its own. They were not traced, so a hang inside one is not "
          "seen.",
          subject);
  }
  return {};
}

}  // namespace

std::set<std::string> worded_gaps(const Spool& spool) {
  std::set<std::string> sentences;
  const RecordSet& gaps = spool.set("gaps");
  for (const SpoolRecord& row : gaps.records) {
    const std::uint64_t what = row[gaps.field("what")];
    if (what >= std::size(record::Names<record::Gap>::kAll)) continue;
    sentences.insert(worded(static_cast<record::Gap>(what),
                            spool.string(row[gaps.field("subject")], kMaxNameBytes)));
  }
  return sentences;
}

}  // namespace borescope::trace
