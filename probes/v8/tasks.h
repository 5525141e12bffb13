#pragma once

#include <v8-platform.h>

#include <memory>

#include "core/record/clock.h"
#include "probes/v8/isolate_state.h"

namespace borescope::probe {

// In the order of the choices in the event table.
using record::TaskKind;

struct Post {
  TaskKind kind;
  const char* poster;  // A function's name that lasts as long as the process, or null.
  double delay_seconds = 0;
  std::shared_ptr<IsolateState> isolate;  // For the foreground.
};

// Each records the post now, and returns a task that records its wait and its run.
std::unique_ptr<v8::Task> recorded(std::unique_ptr<v8::Task> task, const Post& post);
std::unique_ptr<v8::IdleTask> recorded(std::unique_ptr<v8::IdleTask> task, const Post& post);

// When the foreground task that this thread finished last began.
record::Nanoseconds last_task_start();

// A job runs many times, on whichever threads are free. Each run follows a request for more of
// them, which `handle` is wrapped to see.
struct RecordedJob {
  RecordedJob(std::unique_ptr<v8::JobTask> job, const char* poster);
  std::unique_ptr<v8::JobHandle> wrap(std::unique_ptr<v8::JobHandle> handle) const;

  struct Shared;
  std::shared_ptr<Shared> shared;
  std::unique_ptr<v8::JobTask> task;
};

}  // namespace borescope::probe
