#include "gui/stepper/model/run.h"

#include <unistd.h>

#include <ranges>

#include "gui/model/names.h"
#include "gui/stepper/model/value_format.h"

namespace borescope::gui {
namespace {

using interp::StopReason;
using replay::Stop;

constexpr std::uint64_t kLookAheadSteps = 1 << 24;
constexpr std::uint64_t kHistoryReach = 40;
// Looking around is not worth a replay that is longer than this.
constexpr std::uint64_t kLongestCheapReplay = 1 << 24;
constexpr std::uint64_t kMostOutputBytes = 64 << 10;

replay::Program with_journal(replay::Program program, int output, HostJournal*& journal) {
  auto host = std::make_unique<HostJournal>(std::move(program.host), program.symbols, output);
  journal = host.get();
  program.host = std::move(host);
  return program;
}

}  // namespace

Result<std::shared_ptr<Run>> Run::open(const ProgramOpener& opener, const Modules& known) {
  auto output = std::make_unique<QTemporaryFile>();
  if (!output->open()) {
    return failure("cannot make a temporary file: " + output->errorString().toStdString());
  }
  output->moveToThread(nullptr);
  Result<replay::Program> program = opener(output->handle());
  if (!program) return std::unexpected(program.error());
  return std::make_shared<Run>(std::move(*program), std::move(output), known);
}

Run::Run(replay::Program program, std::unique_ptr<QTemporaryFile> output, const Modules& known)
    : output_file_(std::move(output)),
      output_(output_file_->handle()),
      session_(with_journal(std::move(program), output_, journal_)) {
  for (const auto& symbols : debugger_.symbols().modules()) {
    const auto found = std::ranges::find(known, symbols, &ListedModule::symbols);
    modules_.push_back(found != known.end() ? *found : std::make_shared<ListedModule>(symbols));
  }
}

Snapshot Run::move(const Movement& movement, const replay::StopPoints& points,
                   std::uint32_t frame) {
  session_.points() = points;
  session_.select(frame);
  is_moving_ = true;
  const Stop stop = is_halted_ ? Stop{StopReason::kInterrupted} : movement(*this);
  is_moving_ = false;
  note_history(stop.reason == StopReason::kArrived);
  NamedValues locals = final_locals();
  Snapshot state = snapshot();
  state.stop = stop;
  state.final_locals = std::move(locals);
  return state;
}

bool Run::halt() {
  is_halted_ = true;
  if (!is_moving_) return false;
  debugger_.interrupt();
  return true;
}

void Run::look_ahead() {
  const std::uint64_t origin = debugger_.step();
  if (!is_halted_) debugger_.go_to(origin + kLookAheadSteps);
  debugger_.return_to(origin);
}

Stop Run::go_to(std::uint64_t step) {
  return is_halted_ ? Stop{StopReason::kInterrupted} : session_.go_to(step);
}

Stop Run::go_to_opening() {
  return is_halted_ ? Stop{StopReason::kInterrupted} : session_.go_to_opening();
}

Stop Run::go_to_call(std::uint64_t call) {
  while (!journal_->first_step_of(call) && !debugger_.total_steps()) {
    const Stop stop = go_to(debugger_.furthest_step() + kLookAheadSteps);
    if (stop.reason == StopReason::kInterrupted) return stop;
  }
  if (const auto step = journal_->first_step_of(call)) return go_to(*step);
  remark_ = "The replay ends before it reaches that call.";
  return go_to(interp::Thread::kNoLimit);
}

Stop Run::go_to_trap() {
  if (is_halted_) return {StopReason::kInterrupted};
  const Stop stop = session_.go_to_failure();
  if (stop.reason != StopReason::kBeginning) return stop;
  remark_ = "Nothing traps in this run.";
  return {};
}

Stop Run::go_to_last_write(const interp::Place& place) {
  const Stop stop = session_.go_to_last_write(place);
  if (stop.reason != StopReason::kBeginning) return stop;
  remark_ = "Nothing has written there since step 0.";
  return {};
}

Stop Run::go_to_origin(const std::optional<replay::Home>& home, const QString& title) {
  const Result<replay::Origin> found = session_.go_to_origin(home);
  if (!found) {
    remark_ = "No origin: " + one_line(found.error().message);
    return {};
  }
  origin_ = {.title = title, .made_at = found->made_at};
  for (std::size_t index = 0; index < found->hops.size(); ++index) {
    const auto& [step, frame, text] = found->hops[index];
    QString line = one_line(text);
    if (const auto thread = found->thread_of(index)) {
      line += QString(", at step %1 of thread %2").arg(step).arg(*thread);
    }
    origin_->hops.push_back({found->own_step_of(index), site_of(modules_, frame), line});
  }
  return {};
}

void Run::note_history(bool has_just_stepped) {
  const std::uint64_t now = debugger_.step();
  const std::uint64_t first = now - std::min(now, kHistoryReach);
  std::erase_if(history_, [&](const auto& known) {
    return known.first + 4 * kHistoryReach < now || known.first > now + 4 * kHistoryReach;
  });
  if (now - debugger_.checkpoints().at_or_before(first) > kLongestCheapReplay) {
    if (has_just_stepped && now > 0 && !history_.contains(now - 1)) {
      history_[now - 1] = record_of(*debugger_.last_effect());
    }
    return;
  }
  const auto is_missing = [&](std::uint64_t step) {
    return step < debugger_.total_steps().value_or(UINT64_MAX) && !history_.contains(step);
  };
  if (std::ranges::none_of(std::views::iota(first, now + kHistoryReach), is_missing)) return;
  // Twice as far as is needed, so that the next few steps find theirs noted.
  for (std::uint64_t step = first - std::min(first, kHistoryReach); step < now + 2 * kHistoryReach;
       ++step) {
    if (!is_missing(step)) continue;
    debugger_.return_to(step);
    note_step();
  }
  debugger_.return_to(now);
}

void Run::note_step() {
  const interp::Thread& thread = debugger_.thread();
  if (thread.has_ended()) return;
  const std::uint64_t step = debugger_.step();
  const std::uint32_t depth = thread.depth();
  const std::uint64_t frame_step = thread.frame(0).first_step;
  const std::size_t stack_size = thread.stack(0).size();
  // Before the step, which may collect what they refer to.
  std::vector<ShownValue> popped = shown(thread.preview()->popped);
  debugger_.return_to(step + 1);
  StepRecord record = record_of(*debugger_.last_effect());
  record.depth = depth;
  record.frame_step = frame_step;
  record.untouched_size = stack_size - std::min(stack_size, popped.size());
  record.popped = std::move(popped);
  history_[step] = std::move(record);
}

StepRecord Run::record_of(const interp::StepEffect& effect) const {
  const std::optional<interp::Trap>& trap = debugger_.thread().trap();
  const bool traps = trap && trap->step == effect.step && !trap->is_host_failure;
  return {.step = effect.step,
          .site = site_of(modules_, *effect.function, effect.offset),
          .opcode = effect.opcode,
          .popped = shown(effect.popped),
          .pushed = shown(effect.pushed),
          .access = effect.access,
          .calls_host = effect.host_callee != nullptr,
          .is_engine_dependent = effect.is_engine_dependent,
          .trap = traps ? one_line(trap->message) : QString()};
}

std::vector<ShownValue> Run::shown(std::span<const interp::Value> values) const {
  std::vector<ShownValue> all;
  for (const interp::Value& value : values) all.push_back(show_value(debugger_, value));
  return all;
}

// The last step takes its frame with it, so the frame is read from just before.
NamedValues Run::final_locals() {
  const std::uint64_t end = debugger_.step();
  if (debugger_.state() != interp::State::kFinished || end == 0 ||
      end - debugger_.checkpoints().at_or_before(end - 1) > kLongestCheapReplay) {
    return {};
  }
  debugger_.return_to(end - 1);
  const interp::Thread& thread = debugger_.thread();
  const std::uint32_t outermost = thread.depth() - 1;
  const interp::FrameInfo frame = thread.frame(outermost);
  std::vector<interp::Value> values = thread.locals(outermost);
  const interp::StepEffect last = *thread.preview();
  if (outermost == 0 &&
      (last.opcode == wasm::Opcode::kLocalSet || last.opcode == wasm::Opcode::kLocalTee)) {
    const wasm::Module& module = *frame.function->instance->module;
    wasm::InstructionReader reader(
        module, wasm::ByteRange{last.offset, module.functions[frame.function->index].body.end});
    values[reader.next()->index] = last.popped.front();
  }
  NamedValues locals;
  const replay::Scope scope(debugger_.store(), thread, debugger_.symbols(), outermost, nullptr);
  for (std::uint32_t index = 0; index < values.size(); ++index) {
    locals.emplace_back(one_line(scope.code().local_name(index)),
                        show_value(debugger_, values[index]));
  }
  debugger_.return_to(end);
  return locals;
}

Snapshot Run::snapshot() {
  const interp::Thread& thread = debugger_.thread();
  const interp::Trap* trap = debugger_.trap();
  Snapshot state{.step = debugger_.step(),
                 .arrow_step = debugger_.step(),
                 .state = debugger_.state(),
                 .engine_dependence = thread.engine_dependence(),
                 .furthest_step = debugger_.furthest_step(),
                 .total_steps = debugger_.total_steps(),
                 .remark = std::exchange(remark_, {})};
  if (session_.failure()) state.failure = *session_.failure();
  if (trap && trap->function && trap->step + 1 == state.step) state.arrow_step = trap->step;
  if (state.state == interp::State::kFinished) state.results = shown(thread.results());
  for (const replay::Frame& frame : session_.frames()) {
    state.frames.push_back({site_of(modules_, frame), frame.wasm_frame,
                            replay::Activation::of(thread, frame.wasm_frame)});
  }
  state.selected_frame = session_.selected();
  state.origin = std::exchange(origin_, {});
  if (const auto next = thread.preview(); next && !history_.contains(state.arrow_step)) {
    state.history.push_back(record_of(*next));
  }
  for (const auto& [step, record] : history_) {
    if (step + kHistoryReach >= state.step && step < state.step + kHistoryReach) {
      state.history.push_back(record);
    }
  }
  std::ranges::sort(state.history, {}, &StepRecord::step);
  return state;
}

std::string Run::output_before(std::uint64_t step) const {
  const std::uint64_t end = journal_->output_size(step);
  std::string text(std::min(end, kMostOutputBytes), '\0');
  const auto start = static_cast<off_t>(end - text.size());
  text.resize(std::max<ssize_t>(pread(output_, text.data(), text.size(), start), 0));
  return text;
}

}  // namespace borescope::gui
