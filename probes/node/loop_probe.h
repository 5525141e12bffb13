#pragma once

#include <uv.h>

#include <functional>

#include "probes/v8/isolate_probe.h"

namespace borescope::probe {

// Records the turns of a libuv loop, and lets the watcher wake it. Nothing here keeps it alive.
class LoopProbe {
 public:
  // Until the first turn, `entry` names what runs.
  LoopProbe(IsolateProbe& probe, uv_loop_t* loop, std::uint64_t entry);
  LoopProbe(const LoopProbe&) = delete;

  void end_turn();
  // It may be destroyed once `closed` has been called.
  void close(std::function<void()> closed);

  std::function<void(record::Nanoseconds)> on_turn;

 private:
  void before_poll();
  void end_wait();

  IsolateProbe& probe_;
  uv_loop_t* loop_;
  uv_prepare_t prepare_ = {};
  uv_check_t check_ = {};
  uv_async_t wake_ = {};
  record::Slot* turn_;
  record::Slot* wait_ = nullptr;
  std::uint64_t idle_before_ = 0;
  int open_handles_ = 3;
  std::function<void()> closed_;
};

}  // namespace borescope::probe
