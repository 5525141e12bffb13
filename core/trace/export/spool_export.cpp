#include "core/trace/export/spool_export.h"

#include <fmt/format.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>

#include "core/base/text.h"
#include "core/trace/export/fields.h"
#include "core/trace/export/gaps.h"
#include "core/trace/export/locations.h"
#include "core/trace/export/state_tables.h"
#include "core/trace/export/timeline.h"

namespace borescope::trace {
namespace {

std::vector<std::string> limits_of(const Spool& spool, const RunFacts& run, Locations& locations) {
  std::set<std::string> limits(run.limits.begin(), run.limits.end());
  const RecordSet& noted = spool.set("limits");
  for (const SpoolRecord& limit : noted.records) {
    limits.insert(spool.string(limit[noted.field("reason")], kMaxNameBytes));
  }
  limits.merge(worded_gaps(spool));
  limits.insert_range(locations.unusable_maps());
  if (spool.stop_errno != 0) {
    limits.insert(fmt::format("Recording stopped before the program did: {}.",
                              std::strerror(spool.stop_errno)));
  }
  if (spool.damaged_blocks != 0) limits.insert("The spool is damaged or cut short.");
  if (spool.set("promise").records.size() > kMaxOpenSpans) {
    limits.insert(fmt::format("The timeline shows at most {} promises that are still pending.",
                              kMaxOpenSpans));
  }
  return {limits.begin(), limits.end()};
}

void write_attachments(const Spool& spool, TraceWriter& writer) {
  const RecordSet& attachments = spool.set("attachments");
  std::set<std::uint64_t> written;
  for (const SpoolRecord& attachment : attachments.records) {
    const std::uint64_t data = attachment[attachments.field("data")];
    if (!written.insert(data).second) continue;
    writer.attach(spool.string(attachment[attachments.field("name")], kMaxNameBytes),
                  attachment.pid, spool.string(data));
  }
}

void write_run(const Spool& state, const RunFacts& run, TraceWriter& writer) {
  const bool complete = state.stop_errno == 0 && state.damaged_blocks == 0;
  std::string json = fmt::format(R"({{"ending":"{}","status":{},"complete":{},"state_at":)",
                                 run.ending, run.status, complete);
  append_microseconds(json, state.end_time);
  append_json_string(json.append(R"(,"folder":)"), run.folder);
  writer.begin_member("run");
  writer.append(json + "}");
}

}  // namespace

std::string export_spool(const Spool& timeline, const Spool& state, const RunFacts& run,
                         TraceWriter::Sink sink) {
  TraceWriter writer(std::move(sink));
  writer.keep_metadata();
  Locations locations(timeline);
  write_timeline(timeline, locations, writer);
  writer.begin_metadata(limits_of(timeline, run, locations), timeline.dropped_events);
  write_attachments(timeline, writer);
  write_run(state, run, writer);
  write_state_tables(state, locations, writer);
  writer.finish();
  return writer.take_metadata();
}

bool is_spool(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  char magic[sizeof record::kSpoolMagic] = {};
  return std::ifstream(path, std::ios::binary).read(magic, sizeof magic) &&
         std::memcmp(magic, record::kSpoolMagic, sizeof magic) == 0;
}

Result<std::string> spool_to_json(const std::string& path) {
  const Result<Spool> spool = Spool::read(path);
  if (!spool) return std::unexpected(spool.error());
  std::string json;
  export_spool(*spool, *spool, {}, [&](std::string_view text) { json += text; });
  return json;
}

}  // namespace borescope::trace
