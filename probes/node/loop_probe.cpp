#include "probes/node/loop_probe.h"

#include <utility>

#include "probes/v8/capture.h"

namespace borescope::probe {
namespace {

template <typename Handle>
uv_handle_t* as_handle(Handle& handle) {
  return reinterpret_cast<uv_handle_t*>(&handle);
}

template <typename Handle>
LoopProbe& owner_of(Handle* handle) {
  return *static_cast<LoopProbe*>(handle->data);
}

}  // namespace

LoopProbe::LoopProbe(IsolateProbe& probe, uv_loop_t* loop, std::uint64_t entry)
    : probe_(probe),
      loop_(loop),
      turn_(record::open(record::Event::kScriptRun, record::now(), {probe.id(), entry})) {
  uv_prepare_init(loop, &prepare_);
  uv_check_init(loop, &check_);
  uv_async_init(loop, &wake_, [](uv_async_t* wake) {
    LoopProbe& self = owner_of(wake);
    self.end_wait();
    answer_capture(*self.probe_.state, Answer::kTask);
  });
  uv_prepare_start(&prepare_, [](uv_prepare_t* prepare) { owner_of(prepare).before_poll(); });
  uv_check_start(&check_, [](uv_check_t* check) { owner_of(check).end_wait(); });
  for (uv_handle_t* handle : {as_handle(prepare_), as_handle(check_), as_handle(wake_)}) {
    handle->data = this;
    uv_unref(handle);
  }
  probe.loop_alive = [loop] { return uv_loop_alive(loop) != 0; };
  const std::lock_guard lock(probe.state->mutex);
  probe.state->wake = [this] { uv_async_send(&wake_); };
}

void LoopProbe::before_poll() {
  probe_.come_to_rest();
  // The recording of drains may have stopped in the middle of one.
  if (!probe_.promises) probe_.end_drain({});
  end_turn();
  const record::Nanoseconds time = record::now();
  on_turn(time);
  ++probe_[isolate_field("pumps")];
  probe_[isolate_field("last_pump")] = time;
  turn_ = record::open(record::Event::kLoopTurn, time, {probe_.id()});
  wait_ = record::open(record::Event::kLoopWait, time + 1, {probe_.id()});
  idle_before_ = uv_metrics_idle_time(loop_);
}

// The poll phase also runs callbacks, and only libuv knows how much of it was spent waiting.
void LoopProbe::end_wait() {
  record::Slot* wait = std::exchange(wait_, nullptr);
  if (!wait) return;
  const std::uint64_t idle = uv_metrics_idle_time(loop_) - idle_before_;
  if (idle == 0) return record::release(wait);
  record::close(wait, wait->start + idle);
}

void LoopProbe::end_turn() {
  end_wait();
  if (turn_) record::close(std::exchange(turn_, nullptr), record::now());
}

void LoopProbe::close(std::function<void()> closed) {
  end_turn();
  closed_ = std::move(closed);
  for (uv_handle_t* handle : {as_handle(prepare_), as_handle(check_), as_handle(wake_)}) {
    uv_close(handle, [](uv_handle_t* done) {
      LoopProbe& self = owner_of(done);
      if (--self.open_handles_ == 0) std::exchange(self.closed_, nullptr)();
    });
  }
}

}  // namespace borescope::probe
