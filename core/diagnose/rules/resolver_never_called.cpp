#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {
namespace {

void describe_root_without_promise(const Case& subject, Finding& finding) {
  const bool is_request = finding.root.kind == Root::Kind::kRequest;
  finding.summary = is_request ? "The handler has returned without answering, and no promise is "
                                 "pending on its behalf."
                               : "The test has returned, and never called its `done` callback.";
  finding.advice = is_request ? "End the response on every path, those of errors and callbacks too."
                              : "Call `done` on every path, or return a promise instead.";
  if (!is_request || finding.certain) return;
  finding.advice =
      "If a callback is to answer, see what that waits for. Otherwise end the response on every "
      "path, those of errors too.";
  if (subject.isolate.look) {
    finding.summary =
        "No suspended call holds the request. Its handler has returned, waits in a callback, or "
        "has been collected because nothing can wake it.";
  }
}

}  // namespace

bool resolver_never_called(const Case& subject, Finding& finding) {
  const Promise* leaf = subject.leaf();
  if (!leaf && finding.root.kind == Root::Kind::kNone) return false;
  const Isolate& isolate = subject.isolate;
  finding.cause = Cause::kResolverNeverCalled;
  finding.certain = isolate.ended() || subject.given_up;
  if (!leaf) {
    describe_root_without_promise(subject, finding);
    return true;
  }
  if (leaf->stack->builtin == Builtin::kWaitAsync) {
    finding.summary = "Atomics.waitAsync keeps no event loop alive, and nothing notified it first.";
    finding.advice = "Keep a timer or a worker referenced until the wait is over.";
  } else if (leaf->kind == Promise::Kind::kNative) {
    finding.summary = "The host made this promise, and ended without settling it.";
    finding.advice = "Keep the host's loop running until it has called Resolve or Reject.";
  } else if (!leaf->resolver) {
    finding.summary = finding.certain
                          ? "The promise was never settled, and nothing is left to do it."
                          : "The promise has not been settled.";
  } else if (leaf->resolver->reach != Reach::kPath) {
    finding.certain = true;
    finding.summary =
        "Only code that is itself waiting for the promise can still reach its resolver.";
  } else {
    finding.summary =
        finding.certain ? "Something still holds the promise's resolver, but nothing will call it."
                        : "Something holds the promise's resolver, and nothing is known to be "
                          "about to call it.";
  }
  return true;
}

}  // namespace borescope::diagnose
