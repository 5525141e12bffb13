#include "core/trace/export/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "core/base/text.h"
#include "core/trace/export/fields.h"
#include "core/trace/export/wasm_calls.h"

namespace borescope::trace {
namespace {

struct Item {
  const RecordSet* set;
  const SpoolRecord* record;
  std::uint64_t start;
  std::uint64_t end;
};

class Timeline {
 public:
  Timeline(const Spool& spool, Locations& locations, TraceWriter& writer)
      : spool_(spool), locations_(locations), writer_(writer), wasm_calls_(spool) {
    for (const SpoolRecord& exit : spool.set("exits").records) exit_times_[exit.pid] = exit.start;
    const RecordSet& isolates = spool.set("isolates");
    for (const SpoolRecord& isolate : isolates.records) {
      isolate_threads_[isolate[isolates.field("isolate")]] = isolate.tid;
    }
  }

  void write() {
    write_names();
    std::vector<Item> items = collect();
    nest_slices(items);
    std::ranges::stable_sort(items, {}, &Item::start);
    for (const Item& item : items) write_item(item);
  }

 private:
  void write_names() {
    const RecordSet& processes = spool_.set("processes");
    for (const SpoolRecord& process : processes.records) {
      writer_.name_process(process.pid, name_in(processes, process));
    }
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::string> names;
    const RecordSet& threads = spool_.set("threads");
    for (const SpoolRecord& thread : threads.records) {
      std::string name = thread.pid == thread.tid ? "main" : name_in(threads, thread);
      // The kernel cuts a thread's name at 15 bytes.
      names[{thread.pid, thread.tid}] = name == "V8 DefaultWorke" ? "V8 worker" : std::move(name);
    }
    const RecordSet& isolates = spool_.set("isolates");
    for (const SpoolRecord& isolate : isolates.records) {
      const std::uint64_t worker = isolate[isolates.field("worker")];
      if (worker != 0) names[{isolate.pid, isolate.tid}] = fmt::format("Worker {}", worker);
    }
    for (const auto& [thread, name] : names) writer_.name_thread(thread.first, thread.second, name);
  }

  std::string name_in(const RecordSet& set, const SpoolRecord& record) const {
    return spool_.string(record[set.field("name")], kMaxNameBytes);
  }

  std::vector<Item> collect() const {
    std::vector<Item> items;
    for (const RecordSet& set :
         std::array{std::span(spool_.sets()), std::span(wasm_calls_.sets())} | std::views::join) {
      if (set.shape == 'T') continue;
      std::size_t open_count = 0;
      for (const SpoolRecord& record : set.records) {
        if (record.open && ++open_count > kMaxOpenSpans) continue;
        items.push_back({&set, &record, record.start, std::max(record.start, end_of(set, record))});
      }
    }
    return items;
  }

  // A slice cannot outlast its process. A span that never ended reaches the edge of the trace.
  std::uint64_t end_of(const RecordSet& set, const SpoolRecord& record) const {
    if (!record.open) return record.end;
    const auto exit = exit_times_.find(record.pid);
    return set.shape == 'X' && exit != exit_times_.end() ? exit->second : spool_.end_time;
  }

  // Other viewers lose a slice unless it ends strictly inside the one in which it began.
  static void nest_slices(std::vector<Item>& items) {
    std::ranges::sort(items, {}, [](const Item& item) {
      return std::tuple(item.record->pid, item.record->tid, item.start, ~item.end);
    });
    std::vector<const Item*> enclosing;
    for (Item& item : items) {
      if (item.set->shape != 'X') continue;
      item.end = std::max(item.end, item.start + 1);
      while (!enclosing.empty() && (enclosing.back()->end <= item.start ||
                                    enclosing.back()->record->tid != item.record->tid ||
                                    enclosing.back()->record->pid != item.record->pid)) {
        enclosing.pop_back();
      }
      if (!enclosing.empty()) item.end = std::min(item.end, enclosing.back()->end - 1);
      enclosing.push_back(&item);
    }
  }

  void write_item(const Item& item) {
    const RecordSet& set = *item.set;
    const SpoolRecord& record = *item.record;
    const std::string own_name = name_in(set, record);
    TraceWriter::Event event{.name = own_name.empty() ? set.name : own_name,
                             .category = set.category,
                             .phase = set.shape,
                             .start = item.start,
                             .duration = item.end - item.start,
                             .pid = record.pid,
                             .tid = record.tid,
                             .args = format_args(set, record)};
    if (set.shape == 'b' || set.shape == 'C') {
      const auto thread = isolate_threads_.find(record[set.field("isolate")]);
      if (thread != isolate_threads_.end()) event.tid = thread->second;
    }
    // Other viewers keep one counter of a name for each process, unless it has an id.
    if (set.shape == 'C' && own_name.empty() && event.tid != event.pid) event.id = event.tid;
    if (set.shape == 'b') {
      event.id = ++last_id_;
      writer_.write(event);
      event.phase = 'e';
      event.start = item.end;
      event.args = {};
    }
    writer_.write(event);
    if (set.name == "task.post") posts_[record[set.field("task")]] = item;
    if (set.name == "task.run") write_flow(item);
  }

  void write_flow(const Item& run) {
    const auto post = posts_.find((*run.record)[run.set->field("task")]);
    if (post == posts_.end()) return;
    ++last_id_;
    for (const auto& [phase, item] : {std::pair('s', post->second), std::pair('f', run)}) {
      writer_.write({.name = "task",
                     .category = "task",
                     .phase = phase,
                     .start = item.start,
                     .pid = item.record->pid,
                     .tid = item.record->tid,
                     .id = last_id_});
    }
  }

  std::string_view format_args(const RecordSet& set, const SpoolRecord& record) {
    using enum FieldInfo::Type;
    args_.clear();
    for (std::size_t field = 0; field < set.fields.size(); ++field) {
      const FieldInfo& info = set.fields[field];
      const bool absent = info.type == kText
                              ? record.text.empty()
                              : (info.type == kId || info.type == kString) && record[field] == 0;
      if (absent || info.name == "name" || (set.shape == 'C' && info.name == "isolate")) continue;
      if (info.name == "stack") {
        append_place(set, record[field]);
      } else if (info.name == "never_ran" && record.open) {
        begin_arg(info.name).append("true");
      } else if (info.name != "top_level") {
        append_field(begin_arg(info.name), spool_, set, record, field);
      }
    }
    if (record.open) begin_arg("unfinished").append("true");
    return args_;
  }

  void append_place(const RecordSet& set, std::uint64_t stack) {
    const Location* place = locations_.most_telling_frame(stack);
    if (!place) return;
    append_json_string(begin_arg("at"),
                       fmt::format("{}:{}:{}", place->file, place->line, place->column));
    if (set.field("label") != RecordSet::kAbsent) return;
    const std::string_view file = std::string_view(place->file).substr(place->file.rfind('/') + 1);
    append_json_string(begin_arg("label"),
                       fmt::format("{}{}{}:{}", place->function, place->function.empty() ? "" : " ",
                                   file, place->line));
  }

  std::string& begin_arg(std::string_view key) {
    append_json_string(args_.append(args_.empty() ? "" : ","), key);
    return args_ += ':';
  }

  const Spool& spool_;
  Locations& locations_;
  TraceWriter& writer_;
  WasmCalls wasm_calls_;
  std::map<std::uint32_t, std::uint64_t> exit_times_;
  std::map<std::uint64_t, std::uint32_t> isolate_threads_;
  std::unordered_map<std::uint64_t, Item> posts_;
  std::uint64_t last_id_ = 0;
  std::string args_;
};

}  // namespace

void write_timeline(const Spool& spool, Locations& locations, TraceWriter& writer) {
  Timeline(spool, locations, writer).write();
}

}  // namespace borescope::trace
