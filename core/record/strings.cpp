#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "core/record/recorder.h"

namespace borescope::record {

void write_string(std::uint64_t id, std::uint64_t offset, std::string_view bytes) {
  for (std::size_t done = 0; done < bytes.size(); done += kMaxTextBytes) {
    emit(Event::kChunk, 0, 0, {id, offset + done}, bytes.substr(done));
  }
}

std::uint64_t intern(std::string_view text) {
  if (text.empty() || !active()) return 0;
  static constinit std::mutex mutex;
  // Never destroyed, because other threads may record while the process exits.
  static auto* ids = new std::map<std::string, std::uint64_t, std::less<>>;
  // Taken first, since a thread's first call interns that thread's name.
  const std::uint64_t fresh = new_id();
  const std::lock_guard lock(mutex);
  if (const auto known = ids->find(text); known != ids->end()) return known->second;
  write_string(fresh, 0, text);
  return ids->emplace(text, fresh).first->second;
}

std::uint64_t intern_static(const char* text) {
  struct Entry {
    const char* text;
    std::uint64_t id;
  };
  static constinit thread_local Entry cache[61] = {};
  if (!text) return 0;
  Entry& entry = cache[reinterpret_cast<std::uintptr_t>(text) % std::size(cache)];
  if (entry.text != text || entry.id == 0) entry = {text, intern(text)};
  return entry.id;
}

void note_gap(Gap what, std::string_view subject) {
  emit_now(Event::kGap, {word(what), intern(subject)});
}

void note_limit(std::string_view reason) {
  emit_now(Event::kLimit, {intern(reason)});
}

}  // namespace borescope::record
