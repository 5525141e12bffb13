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
constexpr std::string_view kNotTables[] = {"none",      "chunks", "attachments",
                                           "threads",   "limits", "scripts",
                                           "locations", "stacks", "script_shifts"};

constexpr std::size_t kMaxCarriedBytes = 32 << 20;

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
    write_scripts();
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
      if (set.name == "promise" || set.name == "roots") anything_pending_ = true;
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
    if (name == "script") {
      const std::uint64_t script = locations_.first_alike(record[field]);
      used_scripts_.insert(script);
      row_ += fmt::to_string(script);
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
                {"location", "file", "line", "column", "function", "origin", "excerpt_line",
                 "excerpt_column", "excerpt", "script", "script_line", "script_column"});
    for (const std::uint64_t id : used_locations_) {
      const Location* place = locations_.find(id);
      if (!place) continue;
      used_scripts_.insert(place->script);
      const Excerpt excerpt = locations_.excerpt_of(*place);
      append_json_string(row_ = fmt::format("{},", id), place->file);
      append_json_string(row_.append(fmt::format(",{},{},", place->line, place->column)),
                         place->function);
      row_ += fmt::format(R"(,"{}",{},{},)", kOriginNames[std::to_underlying(place->origin)],
                          excerpt.first_line, excerpt.first_column);
      append_json_string(row_, excerpt.text);
      row_ +=
          fmt::format(",{},{},{}", place->script, place->in_script.line, place->in_script.column);
      write_row();
    }
    writer_.append("]}");
  }

  // The user's own come first, so that they are the last to be left out.
  std::vector<std::uint64_t> scripts_to_carry() {
    if (!anything_pending_) return {};
    // Whoever read a heap has already chosen the scripts that matter.
    if (const RecordSet& scripts = spool_.set("scripts"); !spool_.set("looks").records.empty()) {
      for (const SpoolRecord& script : scripts.records) {
        used_scripts_.insert(locations_.first_alike(script[scripts.field("script")]));
      }
    }
    std::vector<std::uint64_t> ids(used_scripts_.begin(), used_scripts_.end());
    std::ranges::stable_sort(ids, {},
                             [&](std::uint64_t id) { return origin_of(locations_.file_of(id)); });
    std::size_t room = kMaxCarriedBytes;
    std::erase_if(ids, [&](std::uint64_t id) {
      const std::size_t bytes = locations_.load_whole(id).size();
      if (bytes == 0 || bytes > room) return true;
      room -= bytes;
      return false;
    });
    return ids;
  }

  void write_scripts() {
    const std::vector<std::uint64_t> ids = scripts_to_carry();
    begin_table("scripts",
                {"script", "file", "text", "typed", "line_shift", "column_shift", "segments"});
    for (const std::uint64_t id : ids) {
      const Script& script = locations_.load_whole(id);
      append_json_string(row_ = fmt::format("{},", id), script.file);
      append_json_string(row_ += ',', script.text.text());
      append_json_string(row_ += ',', script.typed ? script.typed->text() : "");
      row_ += fmt::format(",{},{},[", script.text.shift().lines, script.text.shift().columns);
      for (const SourceMap::Segment& at : script.segments()) {
        fmt::format_to(std::back_inserter(row_), "{}{},{},{},{},{}", row_.back() == '[' ? "" : ",",
                       at.generated_line, at.generated_column, at.source, at.line, at.column);
      }
      row_ += ']';
      write_row();
    }
    writer_.append("]}");
    begin_table("originals", {"script", "file", "ignored", "text"});
    for (const std::uint64_t id : ids) {
      const Script& script = locations_.load_whole(id);
      if (!script.map) continue;
      for (const SourceMap::Source& original : script.map->sources) {
        append_json_string(row_ = fmt::format("{},", id), original.file);
        append_json_string(row_ += fmt::format(",{},", original.is_ignored),
                           original.content.value_or(""));
        write_row();
      }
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
  std::set<std::uint64_t> used_scripts_;
  bool anything_pending_ = false;
  std::string row_;
  bool first_table_ = true;
  bool first_row_ = true;
};

}  // namespace

void write_state_tables(const Spool& spool, Locations& locations, TraceWriter& writer) {
  StateTables(spool, locations, writer).write();
}

}  // namespace borescope::trace
