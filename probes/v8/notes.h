#pragma once

#include <array>

#include "probes/v8/stacks.h"

namespace borescope::probe {

struct Note {
  record::NoteKind what;
  std::uint64_t subject = 0;  // Interned strings.
  std::uint64_t name = 0;
  std::uint64_t stack = 0;
  std::uint64_t other_stack = 0;
  std::uint64_t count = 1;
  std::uint64_t scope = 0;
};

// Past events that may explain a hang, in a fixed amount of memory.
class Notes {
 public:
  Notes(v8::Isolate* isolate, std::uint64_t isolate_id, StackTable& stacks);

  // Lasts until the promise settles.
  void about(Tracked& promise, const Note& note);
  // Goes into a ring, where a repeat only raises the count.
  void about_isolate(const Note& note);
  // Keeps only the latest of its kind.
  void latest(record::NoteKind what, const Stack& from);

  // Counts, for each stack, the promises that have settled. `time` is when it was last seen.
  void settled(const Tracked& promise, record::Nanoseconds time);
  // Writes those counts, into slots that the caller frees.
  void write_settled(std::vector<record::Slot*>& rows);
  void rejected(const Tracked& promise, v8::Local<v8::Value> reason);
  void thrown(v8::Local<v8::Message> message, v8::Local<v8::Value> error, std::uint64_t scope);
  // Frees every slot.
  void clear();

 private:
  record::Slot* open(std::uint64_t promise, const Note& note) const;
  void name_error(v8::Local<v8::Message> message, v8::Local<v8::Value> error, Note& note);

  v8::Isolate* isolate_;
  std::uint64_t isolate_id_;
  StackTable& stacks_;
  std::array<record::Slot*, 64> ring_ = {};
  std::size_t oldest_ = 0;
  std::vector<Stack*> settling_stacks_;
  std::array<record::Slot*, std::size(record::Names<record::NoteKind>::kAll)> latest_ = {};
  int last_reason_ = 0;
  record::Nanoseconds rejection_budget_ = 0;
};

}  // namespace borescope::probe
