#pragma once

#include <array>
#include <string_view>

#include "core/trace/json_cursor.h"

namespace borescope::trace {

// The fields of one entry of the event array, as views of its text. Strings have lost their quotes
// and kept their escapes, so "5" and 5 read alike.
struct Entry {
  std::string_view name;
  std::string_view category;
  std::string_view phase;
  std::string_view timestamp;
  std::string_view duration;
  std::string_view pid;
  std::string_view tid;
  std::string_view id;
  std::string_view scope;
  std::string_view bind_id;
  std::string_view arguments;  // Empty unless there is at least one.
  bool id_is_local = false;
  bool binds_to_enclosing = false;
  bool flow_in = false;
  bool flow_out = false;

  // From `args`.
  std::string_view label;
  std::string_view variety;
  std::string_view place;
  std::string_view blocked;
  std::array<std::string_view, 5> mentions;  // By Mention::Subject.
  bool unfinished = false;
};

// Reads the object at the cursor.
bool parse_entry(JsonCursor& cursor, Entry& entry);

}  // namespace borescope::trace
