// Waits that form a cycle: the step that closes it.

#include <algorithm>

#include "core/diagnose/culprits/culprit.h"
#include "core/diagnose/node_names.h"
#include "core/diagnose/wording.h"
#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

std::string_view file_name_of(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

// A lock or a queue may be the user's own code too, and then its caller is what matters.
Clue at_asker(std::string what, const Promise& promise) {
  const auto asker = std::ranges::find_if(promise.stack->frames, [](const Place* frame) {
    return frame->is_user() &&
           (frame->syntax().await || frame->syntax().call.role() == source::Role::kBody);
  });
  if (asker == promise.stack->frames.end())
    return clue_at(std::move(what), *promise.stack, promise.time);
  return {std::move(what), (*asker)->shown(), promise.time};
}

// A heap does not say who made a call, but its only await may spell that out.
const Place* caller_of(const Promise& call) {
  const auto callers = call.stack->frames | std::views::drop(1);
  if (const auto caller = std::ranges::find_if(callers, &Place::is_user); caller != callers.end())
    return *caller;
  if (!call.isolate->look || call.derived.size() != 1 || !call.stack->top()) return nullptr;
  const Place* await = call.derived[0]->stack->top();
  const bool calls_it = await && await->is_user() && await->syntax().awaited &&
                        source::called_word(await->syntax().call) ==
                            source::name_of_function(call.stack->top()->syntax().node.function());
  return calls_it ? await : nullptr;
}

void blame_import(Inquiry& inquiry) {
  const auto waiting = std::ranges::find(inquiry.chain, Promise::Kind::kModule, &Promise::kind);
  if (waiting == inquiry.chain.end() || !(*waiting)->stack->top()) return;
  const std::string_view module = file_name_of((*waiting)->stack->top()->location.file);
  constexpr const char* kAdvice =
      "Move what both need into a third module, or import it without a top-level await.";
  for (const auto& [_, code] : inquiry.state.scripts) {
    if (!code.script.text.text().contains(module)) continue;
    for (const source::Node statement : code.tree().root().children()) {
      if (file_name_of(source::word_of(statement[source::Role::kSource])) != module) continue;
      inquiry.blame(statement, "this imports a module that is itself waiting for this one",
                    kAdvice);
    }
  }
  for (const Promise* step : inquiry.chain | std::views::reverse) {
    if (step->kind != Promise::Kind::kAwait || !step->stack->user_frame()) continue;
    return inquiry.blame(*step->stack, "what this imports waits for the module that is running it",
                         kAdvice, step->time);
  }
}

}  // namespace

void blame_cycle(Inquiry& inquiry) {
  if (waits_for_a_module(*inquiry.leaf())) return blame_import(inquiry);
  const bool is_deadlock = std::ranges::any_of(inquiry.chain, [](const Promise* step) {
    return step->resolver && step->resolver->waits_for;
  });
  blame_reentry(inquiry);
  for (const Promise* step : inquiry.chain | std::views::reverse) {
    if (is_deadlock && step->resolver && step->resolver->waits_for) {
      inquiry.blame(
          at_asker("only a task that is itself waiting can settle what this asks for", *step),
          "Take locks in one order everywhere, or release one before waiting for another.");
    }
    const Place* caller = caller_of(*step);
    if (!is_deadlock && step->kind == Promise::Kind::kAsync && caller && inquiry.suspects.empty()) {
      inquiry.blame(
          {"this call waits for the work that it is part of", caller->shown(), step->time},
          "Let the inner call do without that wait, for example through a path of its own.");
    }
  }
  if (!is_deadlock) {
    inquiry.blame(at_asker("this waits for work that cannot end before it does", *inquiry.leaf()),
                  "Let the inner call do without this wait.");
  }
}

}  // namespace borescope::diagnose
