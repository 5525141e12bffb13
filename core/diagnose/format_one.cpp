#include "core/diagnose/format_one.h"

#include <algorithm>

#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

Builtin builtin_called(std::string_view word) {
  if (word == "next") return Builtin::kGeneratorNext;
  if (word == "return") return Builtin::kGeneratorReturn;
  if (word == "waitAsync") return Builtin::kWaitAsync;
  return record::named<Builtin>(word).value_or(Builtin::kOther);
}

ObjectState state_in(std::string_view detail) {
  // clang-format off
  constexpr std::pair<std::string_view, ObjectState> kStates[] = {
      {"has already", ObjectState::kClosed}, {"blocked", ObjectState::kOutputFull},
      {" read", ObjectState::kUnread}, {"callback", ObjectState::kOwesCallback},
      {"connected", ObjectState::kClosing}, {"been ended", ObjectState::kUnended},
      {"stdin", ObjectState::kInputOpen}};
  // clang-format on
  for (const auto& [words, state] : kStates) {
    if (detail.contains(words)) return state;
  }
  return ObjectState::kOpen;
}

void migrate_holder(const Row& row, State& state) {
  Promise* held = state.promise(row.id("promise"));
  const double time = row.number("ts");
  if (!held || (held->resolver && held->resolver->time < time)) return;
  held->resolver = &state.resolvers.emplace_back(row.fact<Reach>("reach"), row.lines("path"),
                                                 state.promise(row.id("waits_for")), time);
  const std::string_view kind = row.name("kind");
  if (kind == "none") return;
  const std::string detail = row.text("detail");
  held->holder =
      &state.objects.emplace_back(Object{.kind = kind == "signal"   ? ObjectKind::kProcess
                                                 : kind == "native" ? ObjectKind::kOperation
                                                                    : row.fact<ObjectKind>("kind"),
                                         .state = state_in(detail),
                                         .live = row.flag("live"),
                                         .unref = detail.contains("unref"),
                                         .subject = row.text("subject"),
                                         .stack = &state.stacks[row.id("stack")],
                                         .last_stack = &state.stacks[0],
                                         .peer = row.id("peer"),
                                         .time = time});
}

void migrate_remarks(const Row& row, State& state, std::map<const Place*, std::string>& words) {
  Place& place = state.places[row.id("location")];
  const auto keyword = state.places.find(row.id("await_at"));
  const std::string_view loop = row.name("loop");
  const bool work_follows = row.flag("work_follows");
  words[&place] = row.text("word");
  place.known_syntax = {.shown = place.location,
                        .await = keyword == state.places.end()
                                     ? std::nullopt
                                     : std::optional(keyword->second.location),
                        .awaited = row.flag("awaited"),
                        .empty_executor = row.flag("empty_executor"),
                        .shape = {.loop = loop.empty()        ? source::Loop::kNone
                                          : loop == "endless" ? source::Loop::kEndless
                                                              : source::Loop::kCanEnd,
                                  .mid_round = row.flag("mid_round"),
                                  .owes_output = work_follows,
                                  .gathers = work_follows && loop == "for-await",
                                  .work_follows = work_follows}};
}

// Without the source, a function that ends each round by calling itself is known by its promises.
void mark_recursions(const State& state) {
  for (const Promise& call : state.promises) {
    const bool was_adopted = call.status == Promise::Status::kAdopted && call.owned.size() == 1;
    const Promise* next = was_adopted ? call.owned[0]->parent : nullptr;
    if (!next || next->stack->top() != call.stack->top() || next->owned.empty()) continue;
    const Place* wait = next->owned[0]->stack->top();
    if (wait && wait->known_syntax) wait->known_syntax->shape.loop = source::Loop::kEndless;
  }
}

}  // namespace

bool rests_in_format_one(const Promise& call, const source::WaitShape& outermost,
                         const Promise& leaf) {
  return outermost.loop != source::Loop::kNone &&
         (!outermost.work_follows || (call.rounds > 0 && leaf.is_reached_by(Reach::kPath)));
}

void migrate_format_one(Tables& tables, State& state) {
  state.is_format_one = !tables.has("past");
  if (!state.is_format_one) return;
  tables.for_each_row("holders", [&](const Row& row) { migrate_holder(row, state); });
  std::map<const Place*, std::string> words;
  if (!tables.has("scripts")) {
    tables.for_each_row("locations", [&](const Row& row) { migrate_remarks(row, state, words); });
    mark_recursions(state);
  }
  for (auto& [_, stack] : state.stacks) {
    if (!stack.top()) continue;
    stack.builtin = builtin_called(
        stack.top()->code ? source::called_word(stack.top()->syntax().call) : words[stack.top()]);
  }
}

}  // namespace borescope::diagnose
