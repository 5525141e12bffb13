#include <fmt/format.h>

#include <algorithm>

#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {
namespace {

const NativeStack* stack_of_thread(const Case& subject, std::uint32_t thread) {
  const auto found = std::ranges::find(subject.state.native_stacks, thread, &NativeStack::thread);
  return found == subject.state.native_stacks.end() ? nullptr : &*found;
}

const NativeStack* thread_waiting_for_the_lock(const Case& subject) {
  for (const NativeStack& stack : subject.state.native_stacks) {
    const bool in_locker = std::ranges::any_of(
        stack.frames, [](const std::string& frame) { return frame.starts_with("v8::Locker::"); });
    if (stack.pid == subject.isolate.pid && in_locker) return &stack;
  }
  return nullptr;
}

void describe_lock(const NativeStack& waiter, Finding& finding) {
  finding.certain = true;
  finding.summary = fmt::format(
      "Thread {} waits for the isolate's lock, and the thread that holds it is waiting too.",
      waiter.thread);
  finding.advice =
      "Let go of the isolate, with a v8::Unlocker, around any wait for a thread that needs it.";
  const auto locker = std::ranges::find_if(
      waiter.frames, [](const std::string& frame) { return frame.starts_with("v8::Locker::"); });
  const auto caller = std::find_if(locker, waiter.frames.end(), [](const std::string& frame) {
    return !frame.starts_with("v8::");
  });
  if (caller == waiter.frames.end()) return;
  finding.evidence.push_back(
      {fmt::format("thread {} asked for a v8::Locker in {}", waiter.thread, *caller)});
}

void describe_call(const Case& subject, Finding& finding) {
  const Isolate& isolate = subject.isolate;
  const bool in_script = isolate.answered == Answer::kInterrupt;
  const double began = isolate.call_began != 0 ? isolate.call_began : isolate.last_pump;
  // A server's last turn may have begun with a long wait.
  const bool is_unknown = isolate.is_node && !isolate.tracks_promises && isolate.call_began == 0;
  const std::string duration =
      (is_unknown ? "up to " : "") + spelled_duration(subject.since(began));
  finding.certain = !in_script && !isolate.is_node &&
                    (subject.ending == Ending::kQueued || !isolate.queued_tasks.empty());
  if (in_script) {
    finding.summary = fmt::format(
        "The thread has been running the same JavaScript for {} without returning to its loop.",
        duration);
    finding.advice =
        "Nothing that this code waits for can happen while it runs. Await the condition instead of "
        "looping or calling Atomics.wait, or move long work to a worker.";
  } else {
    finding.summary =
        fmt::format("The thread has been inside one call for {}, so no {} can run.", duration,
                    isolate.answered == Answer::kTask ? "microtask" : "task or microtask");
    finding.advice =
        isolate.is_node ? "Use the asynchronous form of the call that blocks, or give it a timeout."
                        : "Return from the callback, and settle a promise when the work is done. "
                          "V8 runs microtasks only once the call depth is zero.";
  }
  if (isolate.running->program_frame()) {
    finding.culprit.push_back(clue_at("the thread was here", *isolate.running, isolate.seen_at));
  }
  for (const Note* note : isolate.notes) {
    if (note->what != NoteKind::kBlocks || note->count % 2 == 0) continue;
    finding.culprit.push_back(
        clue_at(fmt::format("the thread is in this {}", note->name), *note->stack, note->time));
  }
  for (const QueuedTask& task : isolate.queued_tasks) {
    if (task.job == 0) continue;
    finding.task = task.id;
    finding.evidence.push_back(
        {fmt::format("a task from {} is queued behind it", task.label.empty() ? "V8" : task.label),
         {},
         task.time});
  }
}

}  // namespace

bool thread_blocked(const Case& subject, Finding& finding) {
  const Isolate& isolate = subject.isolate;
  const NativeStack* waiter = isolate.answered == Answer::kNo && !subject.given_up
                                  ? thread_waiting_for_the_lock(subject)
                                  : nullptr;
  if (!waiter && !subject.thread_is_busy()) return false;
  finding.cause = Cause::kThreadBlocked;
  if (waiter) {
    describe_lock(*waiter, finding);
  } else {
    describe_call(subject, finding);
  }
  const NativeStack* stack =
      stack_of_thread(subject, isolate.call_thread ? isolate.call_thread : isolate.tid);
  // Frames of generated code say nothing that the JavaScript stack does not.
  if (stack && isolate.answered != Answer::kInterrupt) finding.native_stack = stack->frames;
  return true;
}

}  // namespace borescope::diagnose
