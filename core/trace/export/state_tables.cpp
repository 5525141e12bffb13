#include "core/trace/export/state_tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/trace/export/fields.h"
#include "core/trace/export/native_frames.h"

namespace borescope::trace {
namespace {

// These reach the trace in another form.
constexpr std::string_view kNotTables[] = {"none",   "chunks",  "attachments", "threads",
                                           "limits", "scripts", "locations",   "stacks"};

class StateTables {
 public:
  StateTables(const Spool& spool, Locations& locations, TraceWriter& writer)
      : spool_(spool), locations_(locations), writer_(writer) {}

  void write() {
    writer_.begin_member("tables");
    writer_.append("{");
    for (const RecordSet& set : spool_.sets()) {
      if (!std::ranges::contains(kNotTables, set.name)) write_records(set);
    }
    write_stacks();
    write_locations();
    writer_.append("}");
  }

 private:
  void write_records(const RecordSet& set) {
    const bool whole = set.shape == 'T';
    if (!whole && std::ranges::none_of(set.records, &SpoolRecord::open)) return;
    std::vector<std::string_view> names = {"pid", "tid", "ts"};
    for (const FieldInfo& field : set.fields) names.push_back(field.name);
    begin_table(set.name, names);
    for (const SpoolRecord& record : set.records) {
      if (!whole && !record.open) continue;
      row_ = fmt::format("{},{},", record.pid, record.tid);
      append_microseconds(row_, record.start);
      for (std::size_t field = 0; field < set.fields.size(); ++field) {
        append_cell(set, record, field);
      }
      write_row();
    }
    writer_.append("]}");
  }

  void append_cell(const RecordSet& set, const SpoolRecord& record, std::size_t field) {
    const std::string& name = set.fields[field].name;
    row_ += ',';
    if (name == "frames") {
      constexpr std::size_t kMaxStackBytes = 64 << 10;
      append_json_string(row_, native_frames_.name(spool_.string(record[field], kMaxStackBytes)));
      return;
    }
    if (name.ends_with("stack")) used_stacks_.insert(record[field]);
    if (name == "top_level") used_locations_.insert(record[field]);
    append_field(row_, spool_, set, record, field);
  }

  void write_stacks() {
    begin_table("stacks", {"stack", "frames"});
    for (const std::uint64_t stack : used_stacks_) {
      const std::vector<std::uint64_t> frames = locations_.frames(stack);
      if (frames.empty()) continue;
      used_locations_.insert(frames.begin(), frames.end());
      row_ = fmt::format("{},[{}]", stack, fmt::join(frames, ","));
      write_row();
    }
    writer_.append("]}");
  }

  void write_locations() {
    begin_table("locations",
                {"location", "file", "line", "column", "function", "origin", "word", "await_at",
                 "awaited", "loop", "work_follows", "empty_executor", "excerpt_line",
                 "excerpt_column", "excerpt", "chained", "mid_round", "script"});
    // An await's id is greater than that of its operand, so this loop reaches those that it adds.
    for (const std::uint64_t id : used_locations_) {
      const Location* place = locations_.describe(id);
      if (!place) continue;
      if (place->await_at != 0) used_locations_.insert(place->await_at);
      row_ = fmt::format("{},", id);
      append_json_string(row_, place->file);
      append_json_string(row_.append(fmt::format(",{},{},", place->line, place->column)),
                         place->function);
      append_json_string(row_.append(fmt::format(R"(,"{}",)", place->origin)), place->syntax.word);
      row_ +=
          fmt::format(R"(,{},{},"{}",{},{},{},{},)", place->await_at, place->syntax.awaited,
                      place->syntax.loop, place->syntax.work_follows, place->syntax.empty_executor,
                      place->excerpt.first_line, place->excerpt.first_column);
      append_json_string(row_, place->excerpt.text);
      append_json_string(
          row_.append(fmt::format(",{},{},", place->syntax.chained, place->syntax.mid_round)),
          place->script);
      write_row();
    }
    writer_.append("]}");
  }

  void begin_table(std::string_view name, const std::vector<std::string_view>& fields) {
    std::string head = std::exchange(first_table_, false) ? "\n" : ",\n";
    append_json_string(head, name);
    head += R"(:{"fields":[)";
    for (const std::string_view& field : fields) {
      append_json_string(head.append(&field == fields.data() ? "" : ","), field);
    }
    writer_.append(head + R"(],"rows":[)");
    first_row_ = true;
  }

  void write_row() {
    writer_.append(std::exchange(first_row_, false) ? "\n[" : ",\n[");
    writer_.append(row_ += ']');
  }

  const Spool& spool_;
  Locations& locations_;
  TraceWriter& writer_;
  NativeFrames native_frames_{spool_};
  std::set<std::uint64_t> used_stacks_;
  std::set<std::uint64_t> used_locations_;
  std::string row_;
  bool first_table_ = true;
  bool first_row_ = true;
};

}  // namespace

void write_state_tables(const Spool& spool, Locations& locations, TraceWriter& writer) {
  StateTables(spool, locations, writer).write();
}

}  // namespace borescope::trace
