#include "core/dap/breakpoints.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/dap/addresses.h"
#include "core/prompt/prompt.h"
#include "core/replay/numbers.h"

namespace borescope::dap {
namespace {

using replay::StopPoint;

// Groups, which are also the reasons to stop.
constexpr const char* kFunctionGroup = "function breakpoint";
constexpr const char* kInstructionGroup = "instruction breakpoint";
constexpr const char* kDataGroup = "data breakpoint";
constexpr const char* kExceptionGroup = "exception";

std::uint64_t hits_to_ignore(std::string_view condition) {
  condition = replay::trimmed(condition);
  if (condition.empty()) return 0;
  const std::size_t sign = condition.starts_with(">=") ? 2 : condition.starts_with('>') ? 1 : 0;
  const auto count = replay::parse_number(replay::trimmed(condition.substr(sign)));
  if (!count) throw Refusal{"a hit count is N or >= N to stop from the Nth hit on, or > N"};
  return sign == 1 || *count == 0 ? *count : *count - 1;
}

}  // namespace

// One that is asked for as before stays, with what is left of its hit count.
Json Breakpoints::replace(const std::string& group, const std::vector<Arguments>& all,
                          const Maker& make) {
  std::vector<Entry> former = std::exchange(groups_[group], {});
  Json answers = Json::array();
  for (const Arguments& wanted : all) {
    Entry entry{wanted.json(), {{"verified", true}}};
    try {
      if (const auto same = std::ranges::find(former, entry.wanted, &Entry::wanted);
          same != former.end()) {
        entry = std::move(*same);
        former.erase(same);
      } else {
        StopPoint point = make(wanted, entry.answer);
        point.hits_to_ignore = hits_to_ignore(wanted.text("hitCondition"));
        entry.answer["id"] = entry.id = session_.points().add(std::move(point));
      }
      answers.push_back(entry.answer);
      groups_[group].push_back(std::move(entry));
    } catch (const Refusal& refusal) {
      answers.push_back({{"verified", false}, {"reason", "failed"}, {"message", refusal.message}});
    }
  }
  for (const Entry& entry : former) session_.points().remove(entry.id);
  return {{"breakpoints", std::move(answers)}};
}

StopPoint Breakpoints::at(replay::Locations locations, const Arguments& wanted,
                          std::string function) const {
  StopPoint point = session_.breakpoint_at(std::move(locations));
  point.function = std::move(function);
  point.message = wanted.text("logMessage");
  needed(session_.set_condition(point, replay::trimmed(wanted.text("condition"))));
  return point;
}

Json Breakpoints::set_in_source(const Arguments& arguments) {
  const Arguments source = arguments.object("source");
  const std::string group =
      fmt::format("{} {}", source.count("sourceReference").value_or(0), source.text("path"));
  std::vector<Arguments> all = arguments.objects("breakpoints");
  if (arguments.find("breakpoints") == nullptr) {
    for (const std::string& line : arguments.words("lines")) {
      all.emplace_back(Json{{"line", replay::parse_number(line).value_or(0)}});
    }
  }
  return replace(group, all, [&](const Arguments& wanted, Json& answer) {
    Sources::Line line = sources_.find_code(source, sources_.line_of(wanted));
    answer["line"] = line.number;
    answer["source"] = source.json();
    return at(std::move(line.locations), wanted);
  });
}

Json Breakpoints::set_on_functions(const Arguments& arguments) {
  const replay::Symbols& symbols = session_.debugger().symbols();
  const auto make = [&](const Arguments& wanted, Json& answer) {
    const std::string name(replay::trimmed(wanted.text("name")));
    StopPoint point = at(needed(replay::find_locations(symbols, name)), wanted, name);
    const auto [code, offset] = point.locations.front();
    const replay::ModuleSymbols& module = symbols.of(*code);
    answer["instructionReference"] = code_reference(symbols, module, offset);
    const std::optional<wasm::SourceLocation> line = module.lines.find(offset);
    if (const Json place = line ? sources_.place_of(module, *line) : Json(); !place.is_null()) {
      answer.update(place);
    }
    return point;
  };
  return replace(kFunctionGroup, arguments.objects("breakpoints"), make);
}

Json Breakpoints::set_on_instructions(const Arguments& arguments) {
  const replay::Symbols& symbols = session_.debugger().symbols();
  const auto make = [&](const Arguments& wanted, Json& answer) {
    const interp::CodeLocation location = find_instruction(symbols, wanted);
    answer["instructionReference"] =
        code_reference(symbols, symbols.of(*location.module), location.offset);
    return at({location}, wanted);
  };
  return replace(kInstructionGroup, arguments.objects("breakpoints"), make);
}

Json Breakpoints::offer_data(const replay::Scope& scope, const std::string& name,
                             const Result<replay::Scope::Target>& target) {
  if (!target) return {{"dataId", nullptr}, {"description", target.error().message}};
  const interp::Thread& thread = session_.debugger().thread();
  const StopPoint point = session_.watchpoint_on(name, *target);
  const interp::Place& place = target->place;
  const std::string id = fmt::format("{} {} {} {} {}", std::to_underlying(place.kind),
                                     place.address, place.range.address, place.range.size, name);
  watchables_[id] = {point, scope.code(),
                     scope.frame() < thread.depth() ? replay::Activation::of(thread, scope.frame())
                                                    : replay::Activation()};
  return {{"dataId", id},
          {"description", printable(point.label)},
          {"accessTypes", {"write"}},
          {"canPersist", false}};
}

Json Breakpoints::set_on_data(const Arguments& arguments) {
  return replace(kDataGroup, arguments.objects("breakpoints"), [&](const Arguments& wanted, Json&) {
    const auto found = watchables_.find(wanted.text("dataId"));
    if (found == watchables_.end()) throw Refusal{"that place is from another session"};
    if (const std::string access = wanted.text("accessType");
        !access.empty() && access != "write") {
      throw Refusal{"only writes can be watched"};
    }
    auto [point, code, call] = found->second;
    needed(point.set_condition(replay::trimmed(wanted.text("condition")), code, call));
    return std::move(point);
  });
}

Json Breakpoints::set_on_exceptions(const Arguments& arguments) {
  std::vector<Arguments> all;
  for (const std::string& name : arguments.words("filters")) all.emplace_back(Json{{"name", name}});
  return replace(kExceptionGroup, all, [](const Arguments& wanted, Json&) {
    if (wanted.text("name") != "throw") throw Refusal{"the only filter is \"throw\""};
    return StopPoint{.label = "throw"};
  });
}

const char* Breakpoints::reason_for(std::uint32_t id) const {
  for (const char* name : {kFunctionGroup, kInstructionGroup}) {
    const auto group = groups_.find(name);
    if (group != groups_.end() && std::ranges::contains(group->second, id, &Entry::id)) return name;
  }
  return "breakpoint";
}

std::vector<std::uint32_t> Breakpoints::take_deleted() {
  std::vector<std::uint32_t> ids;
  for (std::vector<Entry>& entries : groups_ | std::views::values) {
    std::erase_if(entries, [&](const Entry& entry) {
      const bool is_gone = session_.points().find(entry.id) == nullptr;
      if (is_gone) ids.push_back(entry.id);
      return is_gone;
    });
  }
  return ids;
}

}  // namespace borescope::dap
