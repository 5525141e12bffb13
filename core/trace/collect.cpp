#include <charconv>

#include "core/trace/catalog.h"
#include "core/trace/draft.h"

namespace borescope::trace {
namespace {

using Role = Mark::Role;

std::optional<std::uint64_t> parse_id(std::string_view text) {
  const bool is_hex = text.starts_with("0x");
  if (is_hex) text.remove_prefix(2);
  std::uint64_t id = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, id, is_hex ? 16 : 10);
  if (error != std::errc() || end != last) return std::nullopt;
  return id;
}

// Consecutive ids get consecutive keys, which keeps the grouping of marks in the cache.
std::uint64_t key_of(std::string_view id, std::uint64_t seed) {
  const std::optional<std::uint64_t> number = parse_id(id);
  return number ? seed + *number : hash_text(id, seed);
}

class Collector : public EntrySink {
 public:
  explicit Collector(Draft& draft) : draft_(draft), trace_(draft.trace), catalog_(draft.trace) {}

  bool read_entry(JsonCursor& cursor, std::uint64_t offset) override {
    const JsonCursor start = cursor;
    entry_ = {};
    if (parse_entry(cursor, entry_)) {
      offset_ = static_cast<std::int64_t>(offset);
      add_entry();
    } else {
      if (cursor.exhausted() || cursor.too_deep()) return false;
      cursor = start;
      if (std::string_view skipped; !cursor.value(skipped)) return false;
      ++trace_.problems[Problem::kMalformedEvent];
    }
    ++trace_.entry_count;
    return true;
  }

 private:
  void add_entry() {
    category_ = catalog_.category(entry_);
    ++trace_.categories[category_].entries;
    const char phase = entry_.phase.size() == 1 ? entry_.phase[0] : '?';
    if (phase == 'M') return add_metadata();
    const std::optional<Time> time = parse_microseconds(entry_.timestamp);
    if (!time) return count(Problem::kBadTimestamp);
    time_ = *time;
    switch (phase) {
      case 'X':
        return add_complete();
      case 'B':
        return add_begin(Shape::kSlice, LaneRole::kStack, thread_key());
      case 'E':
        return add_end(thread_key());
      case 'b':
      case 'S':
        return add_begin(Shape::kSpan, LaneRole::kAsync, id_key(category_));
      case 'e':
      case 'F':
        return add_end(id_key(category_));
      case 'n':
      case 'T':
      case 'p':
        return add_event(Shape::kInstant, LaneRole::kAsync, 0);
      case 'i':
      case 'I':
      case 'R':
      case 'P':
      case 'N':
      case 'O':
      case 'D':
        return add_event(Shape::kInstant, LaneRole::kStack, 0);
      case 's':
        return add_flow(Role::kFlowStart);
      case 't':
        return add_flow(Role::kFlowStep);
      case 'f':
        return add_flow(entry_.binds_to_enclosing ? Role::kFlowEnd : Role::kFlowEndAtNext);
      case 'C':
        return add_samples();
      default:
        return count(Problem::kUnknownPhase);
    }
  }

  void count(Problem problem) { ++trace_.problems[problem]; }

  void cover(Time end) {
    trace_.start = std::min(trace_.start, time_);
    trace_.end = std::max(trace_.end, end);
  }

  std::uint64_t thread_key() { return mix(catalog_.thread(entry_), 0); }

  std::uint64_t id_key(std::uint64_t seed) const {
    seed = hash_text(entry_.scope, seed);
    return key_of(entry_.id, entry_.id_is_local ? hash_text(entry_.pid, seed) : seed);
  }

  Mark mark(std::uint64_t key, Role role, std::int64_t subject) {
    const auto name_hash =
        entry_.name.empty() ? 0 : std::uint32_t(hash_text(entry_.name) >> 40 | 1);
    return {key, time_, subject, catalog_.thread(entry_), name_hash, role};
  }

  void add_complete() {
    Time duration = parse_microseconds(entry_.duration).value_or(kOpen);
    if (duration < 0 || time_ + duration > kMaxTime) {
      count(Problem::kBadDuration);
      duration = kOpen;
    }
    add_event(Shape::kSlice, LaneRole::kStack, duration);
  }

  void add_begin(Shape shape, LaneRole role, std::uint64_t key) {
    draft_.pair_marks.push_back(mark(key, Role::kBegin, trace_.size()));
    add_event(shape, role, kOpen);
  }

  void add_end(std::uint64_t key) {
    const std::int64_t offset = entry_.arguments.empty() ? Mark::kAbsent : offset_;
    draft_.pair_marks.push_back(mark(key, Role::kEnd, offset));
    cover(time_);
  }

  void add_flow(Role role) {
    const std::uint64_t key = id_key(hash_text(entry_.name, category_));
    draft_.flow_marks.push_back(mark(key, role, Mark::kAbsent));
  }

  void add_event(Shape shape, LaneRole role, Time duration) {
    const bool waiting =
        !entry_.blocked.empty() && parse_microseconds(entry_.blocked).value_or(0) > duration / 2;
    const KindId kind = catalog_.kind(entry_, {.category = category_,
                                               .shape = shape,
                                               .role = role,
                                               .unfinished = entry_.unfinished,
                                               .waiting = waiting});
    const std::uint32_t thread = catalog_.thread(entry_);
    if (catalog_.is_own(kind)) add_mentions(thread);
    // An isolate whose host never pumps still has a loop lane, and its emptiness is the point.
    if (entry_.name == "isolate.attach") catalog_.lane(thread, LaneRole::kLoop, category_);
    if (!entry_.bind_id.empty() && (entry_.flow_in || entry_.flow_out)) {
      const Role stop = !entry_.flow_in   ? Role::kFlowStart
                        : entry_.flow_out ? Role::kFlowStep
                                          : Role::kFlowEnd;
      draft_.flow_marks.push_back(mark(key_of(entry_.bind_id, 0), stop, trace_.size()));
    }
    draft_.lane_ids.push_back(catalog_.lane(thread, trace_.kinds[kind].role, category_));
    trace_.starts.push_back(time_);
    trace_.durations.push_back(duration);
    trace_.kind_ids.push_back(kind);
    trace_.offsets.push_back(offset_);
    cover(time_ + std::max<Time>(duration, 0));
  }

  void add_mentions(std::uint32_t thread) {
    for (std::size_t subject = 0; subject < entry_.mentions.size(); ++subject) {
      if (entry_.mentions[subject].empty()) continue;
      if (const auto id = parse_id(entry_.mentions[subject]); id.value_or(0) != 0) {
        trace_.mentions.push_back({*id, static_cast<Mention::Subject>(subject),
                                   trace_.threads[thread].process, trace_.size()});
      }
    }
  }

  void add_samples() {
    if (entry_.arguments.empty()) return count(Problem::kBadCounterValue);
    JsonCursor cursor(entry_.arguments);
    cursor.object([&](std::string_view series) {
      std::string_view text;
      if (!cursor.value(text)) return false;
      if (const std::optional<double> value = parse_number(unquoted(text))) {
        Counter& counter = catalog_.counter(entry_, category_, series);
        counter.times.push_back(time_);
        counter.values.push_back(*value);
        cover(time_);
      } else {
        count(Problem::kBadCounterValue);
      }
      return true;
    });
  }

  void add_metadata() {
    const auto field = [&](std::string_view key) {
      return unquoted(json_member(entry_.arguments, key));
    };
    const auto process = [&]() -> Process& { return trace_.processes[catalog_.process(entry_)]; };
    const auto thread = [&]() -> Thread& { return trace_.threads[catalog_.thread(entry_)]; };
    if (entry_.name == "process_name") {
      process().name = unescaped(field("name"));
    } else if (entry_.name == "thread_name") {
      thread().name = unescaped(field("name"));
    } else if (entry_.name == "process_sort_index") {
      process().sort_index = parse_number(field("sort_index")).value_or(0);
    } else if (entry_.name == "thread_sort_index") {
      thread().sort_index = parse_number(field("sort_index")).value_or(0);
    }
  }

  Draft& draft_;
  Trace& trace_;
  Catalog catalog_;
  Entry entry_;
  std::int64_t offset_ = 0;
  CategoryId category_ = 0;
  Time time_ = 0;
};

// Untouched capacity costs no memory, while growing would copy and for a moment need it twice.
void reserve(Draft& draft, std::uint64_t file_size) {
  constexpr std::uint64_t kShortEntryBytes = 64;
  const std::size_t entries = file_size / kShortEntryBytes;
  draft.trace.starts.reserve(entries);
  draft.trace.durations.reserve(entries);
  draft.trace.kind_ids.reserve(entries);
  draft.trace.offsets.reserve(entries);
  draft.trace.mentions.reserve(entries);
  draft.lane_ids.reserve(entries);
  draft.pair_marks.reserve(entries);
  draft.flow_marks.reserve(entries);
}

}  // namespace

Result<Document> collect_entries(Input& input, Draft& draft) {
  Trace& trace = draft.trace;
  reserve(draft, input.file_size());
  trace.start = kMaxTime;
  trace.end = -kMaxTime;
  Collector collector(draft);
  Result<Document> document = read_document(input, collector);
  if (trace.start > trace.end) trace.start = trace.end = 0;
  return document;
}

}  // namespace borescope::trace
