// The stage of a pipeline, or the child, that holds up the rest.

#include <fmt/format.h>

#include <algorithm>

#include "core/diagnose/culprits/culprit.h"
#include "core/diagnose/node_names.h"
#include "core/diagnose/wording.h"
#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

using source::Kind;
using source::Node;

struct Blockage {
  std::string what;
  const char* advice;
};

std::optional<Blockage> blockage_of(const Object& stage) {
  switch (stage.state) {
    using enum ObjectState;
    case kFailed:
      if (stage.relation == Relation::kHolder) return {};
      return {{"failed, and pipe() does not pass that on",
               "Join the streams with pipeline(), which ends all of them when one fails."}};
    case kClosed:
      if (stage.relation == Relation::kHolder || stage.name == "end") return {};
      return {{"was closed before its end, and pipe() does not pass that on",
               "Join the streams with pipeline(), which ends all of them when one closes."}};
    case kUnread:
    case kPaused:
      if (stage.kind == ObjectKind::kWebStream) {
        return {{"is read by nothing",
                 "Read or cancel it, and the other branch too after a tee() or a clone()."}};
      }
      return {{"is read by nothing", "Read it, pipe it somewhere, or call resume() on it."}};
    case kOwesCallback:
      return {
          {fmt::format("has not called back from {}()", stage.name.empty() ? "_write" : stage.name),
           "Call that callback on every path."}};
    case kOwesData:
      return {
          {"was asked for data, and has given neither that nor its end",
           "End it once there is no more: push(null), or close() on a web stream's controller."}};
    case kUnended:
      return {{"was never ended, and nothing is piped into it",
               "End it once everything is written, in the way that it is meant to be ended."}};
    case kAwaitsDownstream:
      if (stage.kind != ObjectKind::kWebStream) return {};
      return {{"has a write that its other side has not taken",
               "Start reading the other side before you await the write."}};
    case kClosing:
      return {{fmt::format("is closing, and still has {} connection{}", stage.amount,
                           stage.amount == 1 ? "" : "s"),
               "Close the connections too: close() only stops new ones."}};
    case kOutputFull:
      return {{fmt::format("is blocked, as nothing reads its {}",
                           stage.name.empty() ? "output" : stage.name),
               "Read the child's output, or set its stdio to 'ignore' or 'inherit'."}};
    case kInputOpen:
      return {{"has a standard input that was never ended",
               "End the child's stdin once everything is written, or set it to 'ignore'."}};
    default:
      return {};
  }
}

// The variable for a stream, among those that an await mentions or at the place that made it.
Node variable_of(const Object& stage, Node wait) {
  if (const Place* maker = stage.stack->user_frame()) {
    const Node holder = maker->syntax().call.parent();
    return holder.is(Kind::kDeclarator) ? holder.first() : Node();
  }
  for (const Node name : wait.own()) {
    const Node value = name.declaration().parent()[source::Role::kValue];
    if (value.is(Kind::kNew) && source::called_word(value).ends_with("Stream"))
      return name.declaration();
  }
  return {};
}

// The code that would use it next comes after an await of this very chain.
void blame_own_await(Inquiry& inquiry, const Object& stage) {
  for (const Promise* step : inquiry.chain) {
    const Place* place = step->kind == Promise::Kind::kAwait ? step->stack->top() : nullptr;
    const Node wait = place ? place->syntax().wait : Node();
    if (!wait.is(Kind::kAwait)) continue;
    const Node variable = variable_of(stage, wait);
    for (const Node use : variable.references()) {
      if (use.function() != wait.function() || use.start() < wait.end()) continue;
      const std::string next = fmt::format("line {}", inquiry.state.location_of(use).line);
      return inquiry.blame(
          wait,
          fmt::format("this waits for `{}`, which {} would move on only afterwards",
                      variable.text(), next),
          fmt::format("Begin what {} does before this await, and then wait for both.", next));
    }
  }
}

void blame_callback_owner(Inquiry& inquiry, const Object& stage, const Blockage& blockage) {
  const Place* maker = stage.stack->program_frame();
  const source::Flow* flow = inquiry.flows ? inquiry.flows->of(inquiry.isolate.pid) : nullptr;
  if (!maker || !flow) return;
  std::vector<Node> callbacks;
  const std::string_view name = std::string_view(stage.name).substr(stage.name.empty() ? 0 : 1);
  for (const Node node :
       maker->syntax().node.tree() ? maker->syntax().node.tree()->root().all() : Node().all()) {
    const std::string_view method = node.is_function() ? source::name_of_function(node) : "";
    const bool is_its_own =
        method == stage.name || (method == name && maker->syntax().call.contains(node));
    if (!method.empty() && is_its_own && flow->calls(node) != 0) {
      const std::vector<Node> parameters = source::parameters_of(node);
      if (!parameters.empty()) callbacks.push_back(parameters.back());
    }
  }
  blame_uncalled(inquiry, callbacks, blockage.advice);
}

}  // namespace

void blame_blocked_stage(Inquiry& inquiry) {
  const Promise* leaf = inquiry.leaf();
  if (!leaf || !leaf->holder) return;
  auto listeners = leaf->notes_of(NoteKind::kListens);
  const auto drain = std::ranges::find(listeners, "drain", &Note::name);
  const ObjectState state = leaf->holder->state;
  if (drain != listeners.end() &&
      (state == ObjectState::kUnended || state == ObjectState::kAwaitsUpstream)) {
    const std::string what = fmt::format("this waits for 'drain', and the {} has nothing to drain",
                                         noun_for(*leaf->holder));
    constexpr const char* kAdvice = "Wait for 'drain' only right after write() has returned false.";
    return (*drain)->stack->top() ? inquiry.blame(*(*drain)->stack, what, kAdvice)
                                  : inquiry.blame_origin(what, kAdvice);
  }
  // An event of the object's own, such as 'ready', does not depend on the flow of its data.
  const auto is_of_the_flow = [](const Note* note) {
    return (is_last_event(note->name) && !is_trouble(note->name)) || is_event_of_data(note->name);
  };
  if (!listeners.empty() && std::ranges::none_of(listeners, is_of_the_flow) &&
      !leaf->is_held_by(ObjectKind::kChild))
    return;
  std::vector<const Object*> stages = leaf->stages;
  stages.push_back(leaf->holder);
  const auto blocked =
      std::ranges::find_if(stages, [](auto* at) { return blockage_of(*at).has_value(); });
  // What was piped into it has ended, and was not allowed to end it.
  const bool is_left_open = std::ranges::any_of(leaf->stages, [](const Object* at) {
    return at->relation == Relation::kUpstream && at->state == ObjectState::kClosed;
  });
  if (blocked == stages.end() && !is_left_open) return;
  const Object& stage = blocked == stages.end() ? *leaf->holder : **blocked;
  if (stage.state == ObjectState::kOwesData && inquiry.may_be_in_flight) return;
  const Blockage blockage = blockage_of(stage).value_or(
      Blockage{"was never ended, although all that was fed into it has",
               "End it once everything is written, in the way that it is meant to be ended."});
  if (stage.state == ObjectState::kFailed || stage.state == ObjectState::kClosed) {
    inquiry.blame(*stage.last_stack,
                  fmt::format("the {} piped here {}", noun_for(stage), blockage.what),
                  blockage.advice);
  } else if (stage.state == ObjectState::kOwesCallback) {
    blame_callback_owner(inquiry, stage, blockage);
  } else {
    blame_own_await(inquiry, stage);
  }
  if (inquiry.suspects.size() > 2) inquiry.suspects.resize(2);
  const bool may_be_slow =
      inquiry.isolate.loop_alive &&
      (stage.state == ObjectState::kOwesCallback || stage.state == ObjectState::kOwesData);
  const std::string advice = fmt::format(
      "{}{}", blockage.advice, may_be_slow ? " If it is only slow, see what it waits for." : "");
  inquiry.blame(*stage.stack, fmt::format("the {} made here {}", noun_for(stage), blockage.what),
                advice);
  if (inquiry.suspects.empty()) {
    inquiry.blame_origin(
        fmt::format("the {} that this waits for {}", noun_for(stage), blockage.what), advice);
  }
}

}  // namespace borescope::diagnose
