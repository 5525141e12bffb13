#include "core/diagnose/test_calls.h"

#include <algorithm>
#include <set>
#include <span>

#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

using source::Node;

constexpr std::string_view kTestWords[] = {"it", "fit", "test", "specify"};
constexpr std::string_view kSuiteWords[] = {"describe", "fdescribe", "suite", "context"};
constexpr std::string_view kHookWords[] = {"before",     "beforeEach",   "beforeAll", "after",
                                           "afterEach",  "afterAll",     "setup",     "teardown",
                                           "suiteSetup", "suiteTeardown"};

// The word of `words` that a call's callee has, as in `test.serial.before` or `it.each(rows)`.
std::string_view word_among(Node call, std::span<const std::string_view> words) {
  for (Node part = call[source::Role::kCallee]; part;
       part = part[part.is_call() ? source::Role::kCallee : source::Role::kObject]) {
    if (std::ranges::contains(words, source::word_of(part))) return source::word_of(part);
  }
  return {};
}

Node call_given(Node function) {
  return function.parent().is(source::Kind::kArguments) ? function.parent().parent() : Node();
}

std::string title_of(Node call) {
  const std::string_view hook = word_among(call, kHookWords);
  if (!hook.empty()) return std::string(hook);
  if (word_among(call, kTestWords).empty() && word_among(call, kSuiteWords).empty()) return {};
  const Node title = source::argument_of(call, 0);
  const std::string_view word = title.is(source::Kind::kString) ? source::word_of(title) : "";
  return word.empty() ? source::quoted(title) : std::string(word);
}

std::optional<TestCall> test_behind(const Promise& promise, const Place& frame, bool is_awaited) {
  // An async function makes its promise where it starts.
  const Node here = frame.syntax().node;
  const Node function = here.is_function() ? here : here.function();
  const Node call = call_given(function);
  if (word_among(call, kTestWords).empty() && word_among(call, kHookWords).empty()) return {};
  if (!is_awaited && source::parameters_of(function).empty()) return {};
  TestCall test{&promise, title_of(call), title_of(call), is_awaited};
  for (Node outer = call.function(); call_given(outer); outer = call_given(outer).function()) {
    const std::string title = title_of(call_given(outer));
    if (!title.empty()) test.name = title + " > " + test.name;
  }
  return test;
}

}  // namespace

std::vector<TestCall> pending_test_calls(const Isolate& isolate) {
  // These are kept as they were, and the runner's own wait for them may be over.
  std::set<const Promise*> given_up;
  for (const RootRecord& root : isolate.roots) {
    if (root.kind == record::ScopeKind::kTest && root.abandoned) given_up.insert(root.promise);
  }
  std::vector<TestCall> tests;
  for (const Promise* promise : isolate.promises) {
    const std::vector<const Place*>& frames = promise->stack->frames;
    for (std::size_t index = 0; index + 1 < frames.size(); ++index) {
      if (!frames[index]->is_user()) continue;
      // A runner may call through Node, to keep an async context.
      const auto below =
          std::ranges::find_if_not(frames | std::views::drop(index + 1), &Place::is_runtime);
      if (below == frames.end() || (*below)->is_user()) continue;
      const Location& caller = (*below)->location;
      const bool is_awaited =
          given_up.contains(promise) ||
          std::ranges::any_of(promise->derived, [&](const Promise* wait) {
            return wait->stack->top() && wait->stack->top()->location.file == caller.file;
          });
      const bool is_loose_end =
          promise->kind == Promise::Kind::kThen && index == 0 && promise->derived.empty();
      if (!is_awaited && !is_loose_end) continue;
      if (auto test = test_behind(*promise, *frames[index], is_awaited)) tests.push_back(*test);
      break;
    }
  }
  return tests;
}

}  // namespace borescope::diagnose
