#include "core/trace/export/wasm_calls.h"

#include <set>

#include "core/recording/call_slices.h"
#include "core/recording/host_log.h"
#include "core/trace/export/fields.h"

namespace borescope::trace {

WasmCalls::WasmCalls(const Spool& spool) {
  sets_ = parse_event_table(
      "wasm.call\twasm.call\tX\tinstance:id call label:text\n"
      "wasm.calls\twasm.call\tX\tinstance:id call calls busy_us:ns\n");
  const RecordSet& attachments = spool.set("attachments");
  std::set<std::uint64_t> seen;
  for (const SpoolRecord& attachment : attachments.records) {
    const std::string name = spool.string(attachment[attachments.field("name")], kMaxNameBytes);
    const std::uint64_t data = attachment[attachments.field("data")];
    if (!name.starts_with(recording::kLogPrefix) || !seen.insert(data).second) continue;
    for (recording::CallSlice& slice : recording::slice_calls(spool.string(data))) {
      slice.label.resize(std::min(slice.label.size(), kMaxNameBytes));
      const auto& [words, label] = fields_.emplace_back(
          std::array{slice.instance, slice.call, slice.folded_calls, slice.busy},
          std::move(slice.label));
      sets_[slice.folded_calls != 0].records.push_back(
          {spool.relative_time(slice.start), spool.relative_time(slice.end), words, label,
           attachment.pid, attachment.tid, slice.is_unfinished});
    }
  }
}

}  // namespace borescope::trace
