#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {
namespace {

void describe_root_without_promise(Finding& finding) {
  const bool is_request = finding.root.kind == "request";
  finding.summary = is_request ? "The handler has returned without answering, and no promise is "
                                 "pending on its behalf."
                               : "The test has returned, and never called its `done` callback.";
  finding.advice = is_request ? "End the response on every path, those of errors and callbacks too."
                              : "Call `done` on every path, or return a promise instead.";
}

// Node's own promises that wait for the program, by the module that makes them.
constexpr std::pair<std::string_view, const char*> kAdviceByMaker[] = {
    {"node:internal/webstreams/readablestream",
     "A web stream is waiting for data, or for its other branch. Close its controller, and read or "
     "cancel both branches of a tee or a clone."},
    {"node:internal/webstreams/writablestream",
     "A write to a web stream ends only once its sink has taken the chunk. Start reading the other "
     "side before you await the write."},
    {"node:events",
     "Make sure that the event is still to come. Give the wait a signal, or `on` its `close` "
     "option, so that it can end."}};

const char* advice_for(const Promise& leaf) {
  for (const auto& [file, advice] : kAdviceByMaker) {
    if (leaf.stack->top() && leaf.stack->top()->location.file == file) return advice;
  }
  return "Find the code that should call it, and make that happen on every path.";
}

}  // namespace

bool resolver_never_called(const Case& subject, Finding& finding) {
  const Promise* leaf = subject.leaf();
  if (!leaf && finding.root.kind.empty()) return false;
  const Isolate& isolate = subject.isolate;
  finding.cause = "resolver-never-called";
  finding.certain = isolate.ended() || subject.given_up;
  if (!leaf) {
    describe_root_without_promise(finding);
    return true;
  }
  finding.advice = advice_for(*leaf);
  if (leaf->word() == "waitAsync") {
    finding.summary = "Atomics.waitAsync keeps no event loop alive, and nothing notified it first.";
    finding.advice = "Keep a timer or a worker referenced until the wait is over.";
  } else if (leaf->kind == Promise::Kind::kNative) {
    finding.summary = "The host made this promise, and ended without settling it.";
    finding.advice = "Keep the host's loop running until it has called Resolve or Reject.";
  } else if (!leaf->holder) {
    finding.summary = finding.certain
                          ? "The promise was never settled, and nothing is left to do it."
                          : "The promise has not been settled.";
  } else if (leaf->holder->reach != "path") {
    finding.certain = true;
    finding.summary =
        "Only code that is itself waiting for the promise can still reach its resolver.";
  } else {
    finding.summary =
        finding.certain ? "Something still holds the promise's resolver, but nothing will call it."
                        : "Something holds the promise's resolver, and nothing is known to be "
                          "about to call it.";
  }
  add_clues(subject, finding);
  return true;
}

}  // namespace borescope::diagnose
