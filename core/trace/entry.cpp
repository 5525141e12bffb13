#include "core/trace/entry.h"

#include "core/trace/trace.h"

namespace borescope::trace {
namespace {

using Subject = Mention::Subject;

bool is_true(std::string_view value) {
  return value == "true" || value == "1";
}

void set_argument(Entry& entry, std::string_view key, std::string_view value) {
  const auto mention = [&](Subject subject) -> std::string_view& {
    return entry.mentions[static_cast<std::size_t>(subject)];
  };
  if (key == "label") {
    if (value.starts_with('"')) entry.label = unquoted(value);
  } else if (key == "unfinished" || key == "never_ran") {
    entry.unfinished = entry.unfinished || value == "true";
  } else if (key == "kind") {
    entry.variety = unquoted(value);
  } else if (key == "at") {
    entry.place = unquoted(value);
  } else if (key == "blocked_us") {
    entry.blocked = value;
  } else if (key == "task") {
    mention(Subject::kTask) = value;
  } else if (key == "job") {
    mention(Subject::kJob) = value;
  } else if (key == "promise") {
    mention(Subject::kPromise) = value;
  } else if (key == "parent") {
    mention(Subject::kParent) = value;
  } else if (key == "owner") {
    mention(Subject::kOwner) = value;
  }
}

bool parse_arguments(JsonCursor& cursor, Entry& entry) {
  const char* const first = cursor.position();
  bool has_any = false;
  const bool complete = cursor.object([&](std::string_view key) {
    std::string_view value;
    if (!cursor.value(value)) return false;
    set_argument(entry, key, value);
    has_any = true;
    return true;
  });
  if (has_any) entry.arguments = {first, cursor.position()};
  return complete;
}

void set_rare_field(Entry& entry, std::string_view key, std::string_view value) {
  if (key == "id2") {
    const std::string_view local = json_member(value, "local");
    entry.id_is_local = !local.empty();
    entry.id = unquoted(entry.id_is_local ? local : json_member(value, "global"));
  } else if (key == "bp") {
    entry.binds_to_enclosing = value == "e";
  } else if (key == "scope") {
    entry.scope = value;
  } else if (key == "bind_id") {
    entry.bind_id = value;
  } else if (key == "flow_in") {
    entry.flow_in = is_true(value);
  } else if (key == "flow_out") {
    entry.flow_out = is_true(value);
  }
}

std::string_view* common_field(Entry& entry, std::string_view key) {
  if (key == "ts") return &entry.timestamp;
  if (key == "ph") return &entry.phase;
  if (key == "id") return &entry.id;
  if (key == "pid") return &entry.pid;
  if (key == "tid") return &entry.tid;
  if (key == "cat") return &entry.category;
  if (key == "dur") return &entry.duration;
  if (key == "name") return &entry.name;
  return nullptr;
}

}  // namespace

bool parse_entry(JsonCursor& cursor, Entry& entry) {
  return cursor.object([&](std::string_view key) {
    if (key == "args" && cursor.peek() == '{') return parse_arguments(cursor, entry);
    std::string_view value;
    if (!cursor.value(value)) return false;
    if (std::string_view* field = common_field(entry, key)) {
      if (value != "null") *field = unquoted(value);
    } else {
      set_rare_field(entry, key, unquoted(value));
    }
    return true;
  });
}

}  // namespace borescope::trace
