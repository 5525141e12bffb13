#include "core/inspector/rows.h"

namespace borescope::inspector {

using record::Event;

void Rows::add(Event event, std::uint64_t time, std::vector<std::uint64_t> fields,
               std::string text) {
  spool_.add(record::info(event).name, {.start = time, .pid = pid_, .tid = tid_}, std::move(fields),
             std::move(text));
}

std::uint64_t Rows::intern(const std::string& text) {
  const auto [known, is_new] = strings_.try_emplace(text);
  if (is_new) known->second = spool_.add_string(text);
  return known->second;
}

std::uint64_t Rows::script(int id) {
  std::uint64_t& known = scripts_[id];
  const Script* script = halt_.script(id);
  if (known != 0 || !script) return known;
  std::string source;
  if (script->author != trace::Origin::kRuntime) {
    // Positions in a script that is part of a page count from the start of the page.
    constexpr int kFarthest = 1 << 24;
    source.append(std::clamp(script->first_line, 0, kFarthest), '\n');
    source.append(std::clamp(script->first_column, 0, kFarthest), ' ');
    source += halt_.source(id);
  }
  known = new_id();
  add(Event::kScript, 0,
      {known, intern(script->url), spool_.add_string(std::move(source)),
       spool_.add_string(script->map_url)});
  return known;
}

std::uint64_t Rows::location(const Halt::Frame& frame) {
  std::uint64_t& known = locations_[{frame.position, frame.function}];
  if (known != 0) return known;
  known = new_id();
  add(Event::kLocation, 0,
      {known, script(frame.position.script), frame.position.line + 1ULL,
       frame.position.column + 1ULL, intern(frame.function)});
  return known;
}

std::uint64_t Rows::stack(const std::vector<Halt::Frame>& frames, record::Builtin builtin) {
  if (frames.empty() && builtin == record::Builtin::kOther) return 0;
  std::vector<std::uint64_t> ids;
  for (const Halt::Frame& frame : frames) ids.push_back(location(frame));
  std::uint64_t& known = stacks_[{ids, builtin}];
  if (known != 0) return known;
  known = new_id();
  add(Event::kStack, 0, {known},
      {reinterpret_cast<const char*>(ids.data()), ids.size() * sizeof(ids[0])});
  if (builtin != record::Builtin::kOther) add(Event::kBuiltinCall, 0, {known, word(builtin)});
  return known;
}

}  // namespace borescope::inspector
