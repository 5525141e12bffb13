#pragma once

#include <unordered_map>
#include <vector>

#include "probes/v8/notes.h"
#include "probes/v8/promise_table.h"
#include "probes/v8/stacks.h"

namespace borescope::probe {

// Builds the wait graph from V8's promise hook. The hook names only the promise that a new one is
// derived from; who waits for it in turn is inferred here, from the order of calls and their
// stacks. Only the thread that holds the isolate may call it.
class PromiseTracker {
 public:
  PromiseTracker(v8::Isolate* isolate, std::uint64_t isolate_id, const Host& host, bool write_all);

  void on_init(v8::Local<v8::Promise> promise, v8::Local<v8::Value> parent);
  void on_resolve(v8::Local<v8::Promise> promise);
  void on_before(v8::Local<v8::Promise> promise);
  void on_after();
  // A drain began or ended. Promises that live across such a boundary go on the timeline.
  void on_boundary();

  // The hook comes before a promise changes state, so the outcome is looked up afterwards.
  void check_resolved();
  // Brings every slot up to date.
  void refresh();
  // At the end: a module that never reached an await has nothing to settle its promise.
  void forget_resting_modules();

  // The promise whose executor is running, or that the running function has just made.
  Tracked* being_set_up();
  Tracked* running_reaction() const;
  // Corrects a promise that a builtin written in C++ made, which looks like an async call.
  Tracked* mark_native(v8::Local<v8::Promise> promise, record::Builtin builtin);
  // A call or a reaction that the program's own code made, on behalf of no test or request.
  static bool is_programs_own_call(const Tracked& tracked);

  // Promises made while a scope is current carry it, and their reactions make it current again.
  std::uint64_t scope = 0;
  // The scopes of the tests and requests that have not finished.
  std::unordered_map<std::uint64_t, record::Slot*> open_roots;
  bool in_host_script = false;
  bool being_read = false;  // A capture holds pointers into the table.

  std::uint64_t promises_made = 0;
  std::uint64_t reactions_run = 0;
  StackTable stacks;
  PromiseTable table;
  Notes notes;

 private:
  struct Reaction {
    TrackedRef promise;
    std::uint64_t outer_scope;
    std::size_t outer_calls;
    TrackedRef module;  // Resumed by it, and not suspended again.
  };

  Tracked& add(v8::Local<v8::Promise> promise, Stack* stack, Tracked::Kind kind);
  void add_made(v8::Local<v8::Promise> promise, StackTable::Capture capture);
  void add_async_call(v8::Local<v8::Promise> promise, Stack* stack);
  void add_await(v8::Local<v8::Promise> promise, TrackedRef parent, Stack* stack);
  void add_then(v8::Local<v8::Promise> promise, TrackedRef parent, Stack* stack);
  TrackedRef suspending_function(const Stack& stack);
  static Tracked* enclosing_builtin(const Stack& stack);
  void mark_if_top_level(Tracked& tracked);
  void check_state(Tracked& tracked);
  std::vector<TrackedRef> promises_in_use() const;

  v8::Isolate* isolate_;
  bool write_all_;
  std::uint32_t epoch_ = 0;
  std::vector<Reaction> reactions_;
  std::vector<TrackedRef> async_calls_;  // Entered, and neither suspended nor finished.
  TrackedRef resolving_;
  TrackedRef last_await_;  // Only until the next call of the hook.
  TrackedRef last_made_;
  TrackedRef last_natives_[4];
};

}  // namespace borescope::probe
