#include "core/inspector/places.h"

#include <algorithm>

#include "core/inspector/failure.h"

namespace borescope::inspector {
namespace {

// The share of the budget for calls of which one like them has been asked about.
constexpr int kShareOfRepeats = 4;

struct Suspension {
  std::string state;
  Position position;
};

Suspension ask_about(Session& session, const Object& generator) {
  Suspension found;
  try {
    const Json object = session.object_with_heap_id(generator.id);
    const Json properties = session.call(
        "Runtime.getProperties", {{"objectId", object.at("objectId")}, {"ownProperties", true}});
    for (const Json& property : properties.value("internalProperties", Json::array())) {
      const Json value = property.value("/value/value"_json_pointer, Json());
      if (property.at("name") == "[[GeneratorState]]") found.state = value;
      if (property.at("name") != "[[GeneratorLocation]]") continue;
      found.position = {std::stoi(value.value("scriptId", "")), value.at("lineNumber"),
                        value.at("columnNumber")};
    }
  } catch (const Refusal&) {
    // It belongs to a context that this session may not see.
  }
  return found;
}

class Placer {
 public:
  Placer(Session& session, Halt& halt, const Snapshot& heap, Waits& waits)
      : session_(session), halt_(halt), heap_(heap), waits_(waits) {}

  Placing place(Clock::duration budget) {
    const Clock::time_point deadline = Clock::now() + budget;
    group_awaits();
    for (const trace::Origin author : {trace::Origin::kUser, trace::Origin::kLibrary}) {
      for (auto& [likeness, group] : groups_) {
        if (author_of(group.waits[0]->function) == author && Clock::now() < deadline) ask(group);
      }
      for (const Object* generator : waits_.unexplained) {
        if (author_of(heap_.field(generator, "function")) != author) continue;
        explain(*generator, /*can_ask=*/Clock::now() < deadline);
      }
    }
    for (const Object* generator : waits_.unexplained) {
      if (author_of(heap_.field(generator, "function")) != trace::Origin::kRuntime) continue;
      explain(*generator, /*can_ask=*/false);
    }
    ask_about_the_rest(std::min(deadline, Clock::now() + budget / kShareOfRepeats));
    return fill_in();
  }

 private:
  // Calls of one function that wait for the same thing, with the same variables set, are all but
  // surely at the same await.
  using Likeness = std::tuple<Position, std::optional<Position>, std::vector<std::uint32_t>>;
  struct Group {
    std::vector<Wait*> waits;
    std::size_t asked = 0;
  };

  std::optional<Position> start_of(const Object* function) const {
    const std::optional<Position> start = function ? heap_.start_of(*function) : std::nullopt;
    return start && halt_.script(start->script) ? start : std::nullopt;
  }

  // Nobody is shown the awaits of the runtime.
  trace::Origin author_of(const Object* function) const {
    const std::optional<Position> start = start_of(function);
    return start ? halt_.script(start->script)->author : trace::Origin::kRuntime;
  }

  void group_awaits() {
    for (Wait& wait : waits_.all) {
      if (!wait.generator || author_of(wait.function) == trace::Origin::kRuntime) continue;
      std::vector<std::uint32_t> in_use;
      for (const Snapshot::Reference& slot :
           heap_.field(wait.generator, "parameters_and_registers")->references) {
        in_use.push_back(slot.key);
      }
      const Object* awaited = wait.parent ? wait.parent->function : nullptr;
      groups_[{*start_of(wait.function), start_of(awaited), in_use}].waits.push_back(&wait);
    }
  }

  void ask(Group& group) {
    Wait& wait = *group.waits[group.asked++];
    const Suspension found = ask_about(session_, *wait.generator);
    if (found.state == "suspended") wait.position = found.position;
  }

  void ask_about_the_rest(Clock::time_point deadline) {
    for (bool any = true; any;) {
      any = false;
      for (auto& [_, group] : groups_) {
        if (group.asked == group.waits.size() || Clock::now() >= deadline) continue;
        ask(group);
        any = true;
      }
    }
  }

  void explain(const Object& generator, bool can_ask) {
    const Suspension found = can_ask ? ask_about(session_, generator) : Suspension();
    if (found.state == "closed") return;
    // What waits for a call of unknown state must not be taken for abandoned.
    if (found.state != "suspended") return waits_.add_running(generator);
    // A module rests at its start until those that it imports are done.
    const bool at_start = found.position.line == 0 && found.position.column == 0;
    if (at_start && !halt_.source(found.position.script).starts_with("await")) return;
    waits_.add_abandoned(generator).position = found.position;
  }

  Placing fill_in() {
    Placing placing;
    for (auto& [_, group] : groups_) {
      const std::span<Wait*> asked = std::span(group.waits).first(group.asked);
      const std::optional<Position> usual = group.waits[0]->position;
      const bool agree =
          usual && std::ranges::count(asked, usual, &Wait::position) == std::ssize(asked);
      for (Wait* wait : group.waits) {
        if (wait->position) continue;
        ++(agree ? placing.by_likeness : placing.unplaced);
        if (agree) wait->position = usual;
      }
    }
    for (Wait& wait : waits_.all) {
      if (!wait.position) wait.position = start_of(wait.function);
    }
    // Where a compiled function starts has no place in its source map.
    for (const Wait& wait : waits_.all) {
      if (wait.generator && wait.owner) wait.owner->position = wait.position;
    }
    return placing;
  }

  Session& session_;
  Halt& halt_;
  const Snapshot& heap_;
  Waits& waits_;
  std::map<Likeness, Group> groups_;
};

}  // namespace

Placing place_waits(Session& session, Halt& halt, const Snapshot& heap, Waits& waits,
                    Clock::duration budget) {
  return Placer(session, halt, heap, waits).place(budget);
}

}  // namespace borescope::inspector
