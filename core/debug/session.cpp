#include "core/debug/session.h"

#include <fmt/format.h>

#include "core/debug/locations.h"
#include "core/debug/producer.h"
#include "core/replay/state_report.h"

namespace borescope::replay {

using interp::StopReason;

Session::Session(Program program, const CheckpointPolicy& policy)
    : policy_(policy), debugger_(std::move(program), policy) {
  arrive({});
}

Stop Session::arrive(const SourceStop& arrival) {
  failure_.reset();
  if (debugger_.trap() != nullptr) failure_ = describe_failure(debugger_);
  frames_ = frames_of(debugger_.thread(), debugger_.symbols());
  selected_ = frame_to_select(arrival);
  const StopPoint* point = points().find(arrival.stop.point);
  if (point != nullptr && point->is_temporary) points().remove(point->id);
  return arrival.stop;
}

std::size_t Session::frame_to_select(const SourceStop& arrival) const {
  const StopReason reason = arrival.stop.reason;
  if (failure_ || reason == StopReason::kThrown || reason == StopReason::kWatchpoint) {
    return find_users_frame(frames_);
  }
  const StopPoint* point = debugger_.points().find(arrival.stop.point);
  for (std::size_t index = 0; index < frames_.size() && frames_[index].wasm_frame == 0; ++index) {
    const dwarf::Block* routine = frames_[index].routine();
    if (routine == arrival.routine) return index;
    if (routine != nullptr && point != nullptr && dwarf::is_named(routine->name, point->function)) {
      return index;
    }
  }
  return 0;
}

Stop Session::go_to_opening() {
  const Program& program = debugger_.program();
  if (!program.opens_at_trap || program.first_step) return go_to(program.first_step.value_or(0));
  const Stop stop = go_to_failure();
  return stop.reason == StopReason::kBeginning ? Stop{} : stop;
}

Stop Session::go_to_last_write(const interp::Place& place) {
  const Stop stop = debugger_.go_to_last_write(place);
  return stop.reason == StopReason::kWatchpoint ? arrive({stop}) : stop;
}

Stop Session::follow_last_write(const interp::Place& place) {
  const auto cross_over = [&] {
    const std::optional<ForeignBytes> found = foreign_bytes(debugger_, place);
    const std::optional<OtherWriter> writer =
        found ? find_other_writer(debugger_, *found) : std::nullopt;
    return writer && enter_thread(writer->thread, writer->debugger->step());
  };
  const Stop crossed{StopReason::kWatchpoint, 0, place};
  debugger_.go_to(debugger_.step());  // Clears an earlier interruption.
  if (cross_over()) return crossed;
  const Stop stop = go_to_last_write(place);
  return stop.reason == StopReason::kWatchpoint && cross_over() ? crossed : stop;
}

Result<Stop> Session::enter_thread(std::uint64_t thread, std::uint64_t step) {
  const std::optional<SharingThreads>& threads = debugger_.program().threads;
  if (!threads || !std::ranges::contains(threads->all, thread)) {
    return borescope::failure(fmt::format("no thread {} shares memory with this one", thread));
  }
  Result<Program> program = threads->open(thread, /*bounded=*/false);
  if (!program) return std::unexpected(program.error());
  StopPoints kept = std::move(points());
  // In place, since front ends hold on to the debugger.
  std::destroy_at(&debugger_);
  std::construct_at(&debugger_, std::move(*program), policy_);
  points() = std::move(kept);
  return go_to_hop(step);
}

Stop Session::step_instruction(Direction direction, std::uint64_t count) {
  return arrive({debugger_.step_into(direction, count)});
}

Stop Session::step_line(Direction direction) {
  if (frames_.empty()) return step_instruction(direction);
  // Entering an inlined call takes no instruction.
  const bool is_before_call = selected_ > 0 && frame()->wasm_frame == 0 && !failure_;
  if (is_before_call && direction == Direction::kForward) {
    --selected_;
    return {};
  }
  return arrive(replay::step_line(debugger_, direction, frames_.front(), true));
}

Stop Session::next_line(Direction direction) {
  if (frames_.empty()) return next_instruction(direction);
  return arrive(replay::step_line(debugger_, direction, *frame(), false));
}

Stop Session::finish(Direction direction) {
  if (frames_.empty()) return step_instruction(direction);
  return arrive(leave_frame(debugger_, direction, *frame()));
}

Stop Session::run_to(Direction direction, std::span<const interp::CodeLocation> any_of) {
  return arrive({debugger_.run_to(direction, any_of)});
}

Result<Origin> Session::go_to_origin(const std::optional<Home>& home) {
  Result<Origin> origin =
      home ? find_origin(debugger_, scope().frame(), *home) : find_origin_of_trap(debugger_);
  if (origin) go_to_hop(debugger_.step());
  return origin;
}

Stop Session::go_to_hop(std::uint64_t step) {
  const Stop stop = go_to(step);
  selected_ = find_users_frame(frames_);
  return stop;
}

bool Session::select(std::uint64_t frame) {
  if (frame < frames_.size()) selected_ = frame;
  return frame < frames_.size();
}

Scope Session::scope_of(std::size_t index) const {
  const Frame frame = index < frames_.size() ? frames_[index] : Frame();
  Scope scope(debugger_.store(), debugger_.thread(), debugger_.symbols(), frame.wasm_frame,
              frame.block);
  // An instance that lacks it keeps its first.
  if (memory_ != 0) std::ignore = scope.choose_memory(memory_);
  return scope;
}

Result<> Session::choose_memory(std::uint64_t index) {
  return scope().choose_memory(index).transform([&] { memory_ = index; });
}

Result<Locations> Session::locations(std::string_view text) const {
  if (!text.empty() && !text.starts_with(':')) {
    return find_locations(debugger_.symbols(), text, scope().code().module);
  }
  if (frames_.empty()) return borescope::failure("the run has ended: go back with rsi or goto");
  if (frame()->module == nullptr) {
    return borescope::failure("this frame is the host's: choose another with up");
  }
  if (text.empty()) return Locations{{frame()->module->module.get(), frame()->offset}};
  const std::optional<wasm::SourceLocation> here = frame()->source();
  if (!here) return borescope::failure("this frame has no source file, so name one");
  return find_locations(debugger_.symbols(), here->file + std::string(text));
}

Result<Scope::Target> Session::target(std::string_view text) const {
  using interp::Place;
  if (!text.empty()) return scope().target(text);
  const std::optional<interp::StepEffect> next = debugger_.thread().preview();
  if (next && next->access) {
    return Scope::Target{{Place::Kind::kMemory, next->access->memory, next->access->range}};
  }
  if (next && wasm::info(next->opcode).immediates == wasm::Immediates::kGlobal) {
    const std::uint32_t index = replay::next_instruction(debugger_.thread()).index;
    return Scope::Target{{Place::Kind::kGlobal, next->function->instance->globals[index]->address}};
  }
  return borescope::failure(
      "this instruction accesses no memory or global, so name an address or a global");
}

std::string Session::describe(const interp::Place& place) const {
  if (place.kind == interp::Place::Kind::kMemory) {
    return fmt::format("{} byte{} at {:#x}", place.range.size, place.range.size == 1 ? "" : "s",
                       place.range.address);
  }
  const Scope here = scope();
  const interp::Instance* instance = here.instance();
  for (std::uint32_t index = 0; instance != nullptr && index < instance->globals.size(); ++index) {
    if (instance->globals[index]->address == place.address) return here.code().global_name(index);
  }
  return "a global of another instance";
}

std::string Session::describe_ending() const {
  const std::string results = typed_text(debugger_.store(), debugger_.thread().results());
  return fmt::format("Finished after {} step{}{}{}", debugger_.step(),
                     debugger_.step() == 1 ? "" : "s", results.empty() ? "." : ": ", results);
}

StopPoint Session::breakpoint_at(Locations locations) const {
  const auto [module, offset] = locations.front();
  StopPoint point{.label = debugger_.symbols().of(*module).describe(offset),
                  .locations = std::move(locations)};
  if (const std::size_t more = point.locations.size() - 1; more != 0) {
    point.label += fmt::format(" and {} more", more);
  }
  return point;
}

StopPoint Session::watchpoint_on(std::string_view name, const Scope::Target& target) const {
  StopPoint point{.label = describe(target.place), .place = target.place, .watched = target.datum};
  if (target.datum) point.label = fmt::format("{} ({})", name, point.label);
  return point;
}

Result<std::uint32_t> Session::add_breakpoint(std::string_view location, std::string_view condition,
                                              bool is_temporary) {
  Result<Locations> found = locations(location);
  if (!found) return std::unexpected(found.error());
  StopPoint point = breakpoint_at(std::move(*found));
  point.function = location;
  point.is_temporary = is_temporary;
  return set_condition(point, condition).transform([&] { return points().add(std::move(point)); });
}

Result<std::uint32_t> Session::add_watchpoint(std::string_view text, std::string_view condition) {
  const Result<Scope::Target> found = target(text);
  if (!found) return std::unexpected(found.error());
  StopPoint point = watchpoint_on(text, *found);
  return set_condition(point, condition).transform([&] { return points().add(std::move(point)); });
}

Result<> Session::set_condition(StopPoint& point, std::string_view condition) const {
  if (!point.place) return point.set_condition(condition, debugger_.symbols());
  const Activation call =
      frames_.empty() ? Activation() : Activation::of(debugger_.thread(), frame()->wasm_frame);
  return point.set_condition(condition, scope().code(), call);
}

std::pair<std::string, std::string> Session::watched_change(const Datum& watched,
                                                            Direction direction) {
  const DatumReader reader = scope().reader();
  const std::uint64_t now = debugger_.step();
  const std::string here = datum_text(reader, watched);
  debugger_.return_to(direction == Direction::kForward ? now - 1 : now + 1);
  const std::string there = datum_text(reader, watched);
  debugger_.return_to(now);
  return direction == Direction::kForward ? std::pair(there, here) : std::pair(here, there);
}

}  // namespace borescope::replay
