#include <fmt/format.h>

#include <algorithm>

#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {
namespace {

const QueuedTask* task_that_settles(const Isolate& isolate, const Promise* leaf) {
  const std::uint64_t job = leaf ? (leaf->job ? leaf->job->id : 0) : isolate.jobs[0]->id;
  const auto task = std::ranges::find_if(isolate.queued_tasks, [&](const QueuedTask& queued) {
    return job != 0 ? queued.job == job : leaf->stack->builtin == Builtin::kWaitAsync;
  });
  return task == isolate.queued_tasks.end() ? nullptr : &*task;
}

std::string what_the_host_did(const Case& subject, const QueuedTask* task) {
  const Isolate& isolate = subject.isolate;
  if (isolate.pumps == 0) return "the host never pumps V8's message loop";
  if (isolate.ended()) {
    return task ? "the host stopped pumping V8's message loop before it was posted"
                : "the host stopped pumping V8's message loop and exited first";
  }
  return fmt::format("the host has not pumped V8's message loop for {}",
                     spelled_duration(subject.since(isolate.last_pump)));
}

}  // namespace

bool loop_not_pumped(const Case& subject, Finding& finding) {
  const Isolate& isolate = subject.isolate;
  const Promise* leaf = subject.leaf();
  if (isolate.is_node || (leaf ? leaf->kind != Promise::Kind::kNative : isolate.jobs.empty()))
    return false;
  const WasmJob* job = leaf ? leaf->job : isolate.jobs[0];
  const QueuedTask* task = task_that_settles(isolate, leaf);
  if (!task && (!job || job->needs_only_microtasks)) return false;
  const bool pumping = isolate.parked_since || isolate.answered == Answer::kTask ||
                       subject.since(std::max(isolate.last_pump, task ? task->time : job->time)) <
                           kStaleMicroseconds;
  if (!isolate.ended() && pumping) return false;

  finding.cause = Cause::kLoopNotPumped;
  finding.certain = true;
  const std::string work = job ? job->label : "Atomics.waitAsync";
  finding.summary =
      task ? fmt::format("V8 posted the foreground task that finishes {}, but {}.", work,
                         what_the_host_did(subject, task))
           : fmt::format("{} is still compiling, and will need a foreground task, but {}.", work,
                         what_the_host_did(subject, task));
  finding.advice =
      "Call v8::platform::PumpMessageLoop(platform, isolate, kWaitForWork) while "
      "isolate->HasPendingBackgroundTasks(), with isolate->PerformMicrotaskCheckpoint() after each "
      "task.";
  if (isolate.pumps != 0 && !isolate.ended()) {
    finding.advice += " A posted task wakes no loop of the host's own: pump on every turn of it.";
  }
  if (task) {
    finding.task = task->id;
    finding.evidence.push_back(
        {fmt::format("{} posted a task, which never ran", task->label.empty() ? "V8" : task->label),
         {},
         task->time});
  }
  if (isolate.pumps != 0) {
    finding.evidence.push_back(
        {fmt::format("the host pumped {} time{}, the last at {}", isolate.pumps,
                     isolate.pumps == 1 ? "" : "s", spelled_duration(isolate.last_pump)),
         {},
         isolate.last_pump});
  }
  for (const NativeStack& stack : subject.state.native_stacks) {
    if (stack.thread == isolate.tid) finding.native_stack = stack.frames;
  }
  return true;
}

}  // namespace borescope::diagnose
