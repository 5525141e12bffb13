#include "core/replay/step_events.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/interp/value_text.h"
#include "core/replay/numbers.h"

namespace borescope::replay {
namespace {

// A step ends this early, and a call ends earlier the deeper it is, so that slices nest strictly.
constexpr std::uint64_t kStepGap = kNanosecondsPerStep / 4;

class StepWriter {
 public:
  StepWriter(trace::TraceWriter& writer, const interp::Store& store, interp::Thread& thread,
             const Symbols& symbols, std::uint32_t pid, std::uint32_t tid)
      : writer_(writer), store_(store), thread_(thread), symbols_(symbols), pid_(pid), tid_(tid) {}

  void write_until(std::uint64_t end) {
    interp::StepEffect effect;
    while (thread_.steps() < end && !thread_.has_ended()) {
      follow_frames();
      thread_.step(effect);
      write_step(effect);
    }
    while (!calls_.empty()) end_call();
  }

 private:
  struct Call {
    interp::FrameInfo frame;
    std::uint64_t start = 0;
  };

  interp::FrameInfo frame_from_bottom(std::size_t level) const {
    return thread_.frame(thread_.depth() - 1 - level);
  }

  bool is_innermost_call_running() const {
    if (calls_.size() > thread_.depth()) return false;
    const interp::FrameInfo now = frame_from_bottom(calls_.size() - 1);
    return now.function == calls_.back().frame.function &&
           now.first_step == calls_.back().frame.first_step;
  }

  void follow_frames() {
    while (!calls_.empty() && !is_innermost_call_running()) end_call();
    while (calls_.size() < thread_.depth()) {
      calls_.push_back({frame_from_bottom(calls_.size()), thread_.steps()});
    }
  }

  void end_call() {
    const Call call = calls_.back();
    const std::uint64_t gap = std::min<std::uint64_t>(calls_.size(), kStepGap - 1);
    calls_.pop_back();
    begin_arguments(symbols_.name(*call.frame.function), call.start, *call.frame.function);
    write("wasm.call", call.start, (thread_.steps() - call.start) * kNanosecondsPerStep - gap);
  }

  void write_step(const interp::StepEffect& effect) {
    begin_arguments(symbols_.instruction(*effect.function, effect.offset), effect.step,
                    *effect.function);
    arguments_ += fmt::format(R"(,"offset":{},"popped":)", effect.offset);
    append_json(arguments_, store_, effect.popped);
    arguments_ += R"(,"pushed":)";
    append_json(arguments_, store_, effect.pushed);
    if (effect.access)
      arguments_ += fmt::format(R"(,"address":"{:#x}")", effect.access->range.address);
    if (effect.is_engine_dependent) arguments_ += R"(,"engine_dependent":true)";
    if (thread_.trap() && thread_.trap()->step == effect.step) {
      arguments_ += R"(,"trap":)";
      append_json_string(arguments_, thread_.trap()->message);
    }
    write("wasm.step", effect.step, kNanosecondsPerStep - kStepGap);
  }

  void begin_arguments(std::string_view label, std::uint64_t step,
                       const interp::Function& function) {
    arguments_ = R"("label":)";
    append_json_string(arguments_, label);
    arguments_ += fmt::format(R"(,"step":{})", step);
    if (!function.is_host()) arguments_ += fmt::format(R"(,"function":{})", function.index);
  }

  void write(std::string_view name, std::uint64_t step, std::uint64_t duration) {
    writer_.write({.name = name,
                   .category = name,
                   .start = step * kNanosecondsPerStep,
                   .duration = duration,
                   .pid = pid_,
                   .tid = tid_,
                   .args = arguments_});
  }

  trace::TraceWriter& writer_;
  const interp::Store& store_;
  interp::Thread& thread_;
  const Symbols& symbols_;
  std::uint32_t pid_;
  std::uint32_t tid_;
  std::vector<Call> calls_;
  std::string arguments_;
};

}  // namespace

Result<StepRange> parse_step_range(std::string_view text) {
  if (const std::size_t colon = text.find(':'); colon != text.npos) {
    const auto from = colon == 0 ? 0 : parse_number(text.substr(0, colon));
    const auto to =
        colon + 1 == text.size() ? interp::Thread::kNoLimit : parse_number(text.substr(colon + 1));
    if (from && to && *from <= *to) return StepRange{*from, *to};
  }
  return failure(fmt::format("--steps takes FROM:TO, such as 1000:2000, not '{}'", text));
}

StepRange write_step_events(trace::TraceWriter& writer, const interp::Store& store,
                            interp::Thread& thread, const Symbols& symbols, StepRange range,
                            std::uint32_t pid, std::uint32_t tid) {
  while (thread.steps() < range.from && !thread.has_ended())
    thread.run(range.from - thread.steps());
  const std::uint64_t first = thread.steps();
  StepWriter(writer, store, thread, symbols, pid, tid).write_until(range.to);
  return {first, thread.steps()};
}

}  // namespace borescope::replay
