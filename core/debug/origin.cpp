#include "core/debug/origin.h"

#include <fmt/format.h>

#include <set>

#include "core/base/text.h"
#include "core/debug/producer.h"
#include "core/debug/values/scope.h"
#include "core/interp/value_text.h"
#include "core/replay/state_report.h"

namespace borescope::replay {
namespace {

using wasm::Opcode;
using Kind = Home::Kind;

constexpr std::size_t kMostHops = 40;
// Of those, after the value was made.
constexpr std::size_t kMostFurtherHops = 12;
constexpr int kMostMoves = 2000;
constexpr int kMostCopiesOfConstant = 4;
constexpr std::uint32_t kMostFramesSeen = 64;

bool is_number_constant(Opcode opcode) {
  return info(opcode).text.ends_with(".const");
}

// The operand that an instruction traps for.
std::optional<std::size_t> bad_operand(const interp::Store& store,
                                       const interp::StepEffect& effect) {
  const std::string_view text = info(effect.opcode).text;
  if (effect.popped.empty() || effect.opcode == Opcode::kCall || text.contains("throw")) return {};
  if (text.contains(".div") || text.contains(".rem") || text.contains("call_")) {
    return effect.popped.size() - 1;
  }
  if (!effect.access || info(effect.opcode).is_access()) return 0;
  const interp::PagedMemory& memory = store.memories()[effect.access->memory].contents;
  const auto [address, size] = effect.access->range;
  return size > memory.size() ? 2 : memory.contains(address, size) ? 1 : 0;
}

class Follower {
 public:
  // What is of interest in a value, and so which computations leave it the same.
  enum class Role : std::uint8_t { kPlain, kAddress, kCondition };
  struct Subject {
    std::uint32_t frame = 0;
    Home home;
  };
  using Next = std::optional<Subject>;

  explicit Follower(Debugger& debugger) : debugger_(debugger), thread_(debugger.thread()) {}

  Origin follow(Next next) {
    for (int moves = 0; next; ++moves) {
      const std::size_t count = origin_.hops.size();
      if (is_made_ && count > origin_.made_at + kMostFurtherHops) break;
      if (moves == kMostMoves || count >= kMostHops) {
        if (!is_made_) end("its way goes on from here: ask again");
        break;
      }
      next = next->home.kind == Kind::kStack   ? from_stack(*next)
             : next->home.kind == Kind::kLocal ? from_local(*next)
                                               : from_store(next->home);
    }
    return std::move(origin_);
  }

  Next start_at_trap(const std::string& message) {
    const interp::StepEffect effect = *thread_.preview();
    const bool is_of_operand = effect.host_callee == nullptr && !message.contains("stack");
    if (const auto bad = is_of_operand ? bad_operand(debugger_.store(), effect) : std::nullopt) {
      role_ = effect.access ? Role::kAddress : Role::kPlain;
      add(fmt::format("{} traps on {}", info(effect.opcode).text, shown(effect.popped[*bad])));
      return operand(*bad);
    }
    const std::vector<Frame> frames = frames_of(thread_, debugger_.symbols(), kMostFramesSeen);
    const auto decider = std::ranges::find_if(frames, [](const Frame& frame) {
      return frame.module != nullptr && !frame.is_inlined() && !frame.is_giving_up();
    });
    const auto is_test = [](const wasm::Instruction& next) {
      return next.opcode == Opcode::kBrIf || next.opcode == Opcode::kIf ||
             next.opcode == Opcode::kBrTable;
    };
    if (decider == frames.end() || !go_to_last_step(debugger_, decider->wasm_frame, is_test)) {
      throw ValueFault{"neither an operand nor a branch led to this failure, so name a value"};
    }
    role_ = Role::kCondition;
    add("the last branch before the failure tests it");
    return Subject{0,
                   {Kind::kStack, static_cast<std::uint32_t>(thread_.stack(0).size() - 1), 0, 4}};
  }

 private:
  std::string shown(const interp::Value& value) const {
    const bool is_integer = value.type == wasm::kI32 || value.type == wasm::kI64;
    const std::string text = to_text(debugger_.store(), value);
    return is_integer && value.bits >= 1024 && text.size() > 4 ? fmt::format("{:#x}", value.bits)
                                                               : text;
  }

  // With the name of the variable that lies there, if the function has one.
  std::string address_text(const Home& home) const {
    const std::vector<Frame> frames = frames_of(thread_, debugger_.symbols(), 1);
    const Scope scope(debugger_.store(), thread_, debugger_.symbols(), 0, frames.front().block);
    for (const auto& [name, datum] : scope.variables()) {
      if (!datum.address || home.first_byte - *datum.address >= datum.home().size) continue;
      return fmt::format("{:#x} ({}{})", home.first_byte,
                         datum.home().size > home.size ? "in " : "", name);
    }
    return fmt::format("{:#x}", home.first_byte);
  }

  void add(std::string text) {
    const std::vector<Frame> frames = frames_of(thread_, debugger_.symbols(), kMostFramesSeen);
    const std::size_t users = find_users_frame(frames);
    if (users != 0) text += ", in " + short_name(frames.front());
    origin_.hops.push_back({debugger_.step(), frames[users], printable(text)});
    if (!is_made_) origin_.made_at = origin_.hops.size() - 1;
  }
  Next end(std::string text) {
    add(std::move(text));
    is_made_ = true;
    return std::nullopt;
  }

  // The names of templates run to hundreds of characters.
  static std::string short_name(const Frame& frame) {
    const std::string name = frame.block != nullptr ? frame.routine()->name : frame.name();
    return name.starts_with('<') ? name : dwarf::without_arguments(name);
  }

  // Unoptimised code moves each argument into memory, which is of no interest.
  bool is_in_prologue() const {
    const interp::FrameInfo frame = thread_.frame(0);
    const ModuleSymbols& module = debugger_.symbols().of(*frame.function->instance->module);
    return frame.offset < module.end_of_prologue(frame.offset);
  }

  // Of the instruction that the debugger is at: the bytes of it that `part` says, or all.
  Subject operand(std::size_t index, std::optional<Home> part = {}) const {
    const std::vector<interp::Value> popped = thread_.preview()->popped;
    const auto height = static_cast<std::uint32_t>(thread_.stack(0).size() - popped.size() + index);
    const std::uint64_t size = to_datum(popped[index], {Kind::kStack}).home().size;
    return {0, {Kind::kStack, height, part ? part->first_byte : 0, part ? part->size : size}};
  }

  Next from_stack(const Subject& subject) {
    const interp::Value value = thread_.stack(subject.frame)[subject.home.index];
    const auto enter = [&] { add("returned"); };
    if (go_to_producer(debugger_, subject.frame, subject.home.index, enter) ==
        Producer::kException) {
      return end("it came with an exception or a tail call, which is not followed");
    }
    const interp::StepEffect effect = *thread_.preview();
    const wasm::Instruction instruction = next_instruction(thread_);
    Home home = subject.home;
    if (effect.host_callee != nullptr) {
      return end(
          fmt::format("the host's {} gives {}", effect.host_callee->host_name, shown(value)));
    }
    if (is_number_constant(effect.opcode)) return end("the constant " + shown(value));
    switch (effect.opcode) {
      case Opcode::kLocalGet:
        return Subject{0, {Kind::kLocal, instruction.index, home.first_byte, home.size}};
      case Opcode::kLocalTee:
        return operand(0, home);
      case Opcode::kGlobalGet:
        add("read by " + debugger_.symbols().instruction(*effect.function, effect.offset));
        home.kind = Kind::kGlobal;
        home.index = effect.function->instance->globals[instruction.index]->address;
        return Subject{0, home};
      case Opcode::kSelect:
      case Opcode::kSelectTyped:
        return operand(effect.popped[2].bits != 0 ? 0 : 1, home);
      default:
        break;
    }
    const wasm::OpcodeInfo& facts = info(effect.opcode);
    const bool is_plain_load = facts.reads_memory() && effect.popped.size() == 1;
    if (!is_plain_load || home.first_byte >= facts.width) return from_computation(effect, value);
    home = {Kind::kMemory, effect.access->memory, effect.access->range.address + home.first_byte,
            std::min<std::uint64_t>(home.size, facts.width - home.first_byte)};
    add(fmt::format("{} is loaded from {}", shown(value), address_text(home)));
    if (role_ == Role::kCondition) role_ = Role::kPlain;
    is_just_loaded_ = true;
    return Subject{0, home};
  }

  // Unoptimised code passes even constants through locals.
  bool is_constant_operand(std::size_t index) {
    const std::uint64_t now = debugger_.step();
    bool is_constant = false;
    for (int copies = 0; copies < kMostCopiesOfConstant; ++copies, index = 0) {
      if (go_to_producer(debugger_, 0, operand(index).home.index, [] {}) != Producer::kInstruction)
        break;
      const wasm::Instruction producer = next_instruction(thread_);
      is_constant = is_number_constant(producer.opcode);
      if (producer.opcode != Opcode::kLocalGet) break;
      // A local that is set in several places is a variable.
      int writers = 0;
      const auto sets_it = [&](const wasm::Instruction& next) {
        const bool sets = is_write_of_local(next, producer.index);
        writers += sets;
        return sets;
      };
      if (!go_to_last_step(debugger_, 0, sets_it) || writers > 1) break;
    }
    debugger_.return_to(now);
    return is_constant;
  }

  // It goes on if only one operand varies, or in an address, with the larger of a sum.
  Next from_computation(interp::StepEffect effect, const interp::Value& value) {
    const wasm::OpcodeInfo& facts = info(effect.opcode);
    const bool is_sum = facts.text.ends_with(".add");
    std::optional<std::size_t> varying;
    if (facts.has_signature && !facts.is_access() && !facts.text.starts_with("memory.")) {
      if (effect.popped.size() == 1) varying = 0;
      if (effect.popped.size() == 2) {
        const bool is_first_fixed = is_constant_operand(0);
        if (is_first_fixed != is_constant_operand(1)) {
          varying = is_first_fixed ? 1 : 0;
        } else if (role_ == Role::kAddress && is_sum) {
          varying = effect.popped[1].bits > effect.popped[0].bits ? 1 : 0;
        }
      }
    }
    if (varying && effect.popped[*varying].bits == value.bits && !facts.text.contains("eq") &&
        (facts.text.contains(".and") || effect.popped.size() == 1)) {
      return operand(*varying);
    }
    effect.pushed = {value};
    add("computed by " + effect_text(debugger_.store(), debugger_.symbols(), effect));
    const bool is_again = !computations_.emplace(effect.function, effect.offset).second;
    const bool keeps_role = role_ == Role::kCondition || (role_ == Role::kAddress && is_sum);
    if (!varying || is_again || !keeps_role) is_made_ = true;
    if (!keeps_role) role_ = Role::kPlain;
    return varying && !is_again ? Next(operand(*varying)) : std::nullopt;
  }

  static bool is_write_of_local(const wasm::Instruction& next, std::uint32_t index) {
    return (next.opcode == Opcode::kLocalSet || next.opcode == Opcode::kLocalTee) &&
           next.index == index;
  }

  Next from_local(const Subject& subject) {
    const std::uint32_t index = subject.home.index;
    const interp::Function& function = *thread_.frame(subject.frame).function;
    if (function.is_host()) throw ValueFault{"this frame is the host's: choose another with up"};
    const interp::Value value = *thread_.local(subject.frame, index);
    const bool was_set = go_to_last_step(
        debugger_, subject.frame,
        [&](const wasm::Instruction& next) { return is_write_of_local(next, index); });
    const std::string lost = "it came with a tail call, which is not followed";
    if (thread_.frame(0).function != &function) return end(lost);
    if (was_set) {
      const interp::StepEffect set = *thread_.preview();
      if (set.popped.front().bits != value.bits) return end(lost);
      if (!debugger_.symbols().source(function, set.offset) && !is_in_prologue() &&
          debugger_.symbols().of(*function.instance->module).lines.empty()) {
        add("kept by " + debugger_.symbols().instruction(function, set.offset));
      }
      return operand(0, subject.home);
    }
    if (thread_.local(0, index)->bits != value.bits) return end(lost);
    if (index >= debugger_.store().type_of(function).params.size()) {
      return end("nothing has set that local, which starts as zero");
    }
    if (thread_.depth() == 1 || thread_.frame(1).function->is_host()) {
      return end(fmt::format("the host passes {} as argument {}", shown(value), index + 1));
    }
    const std::string callee = short_name(frames_of(thread_, debugger_.symbols(), 1).back());
    check_interruption(debugger_.go_to(debugger_.step() - 1));
    add(fmt::format("passed to {} as argument {}", callee, index + 1));
    return operand(index, subject.home);
  }

  Next from_nowhere(const Home& home, bool is_just_loaded) {
    if (home.kind == Kind::kGlobal) return end("nothing has set it since the run began");
    const auto bytes = debugger_.store().memories()[home.index].read(home.first_byte, home.size);
    if (!bytes) throw ValueFault{fmt::format("{:#x} is outside the memory", home.first_byte)};
    const bool is_blank = bytes->find_first_not_of('\0') == bytes->npos;
    end(fmt::format("no step has written to {:#x}{}", home.first_byte,
                    is_blank ? ", which is still zero" : ", which holds initial data"));
    if (!is_just_loaded || !is_blank) return std::nullopt;
    // To read what was never written, the address may well be what is wrong.
    role_ = Role::kAddress;
    origin_.hops.back().text += "; following that address";
    return operand(0);
  }

  // Of a memory or a global.
  Next from_store(const Home& home) {
    const bool is_just_loaded = std::exchange(is_just_loaded_, false);
    const bool is_global = home.kind == Kind::kGlobal;
    const interp::AddressRange wanted{home.first_byte, home.size};
    const interp::Place place =
        is_global ? interp::Place{interp::Place::Kind::kGlobal, home.index}
                  : interp::Place{interp::Place::Kind::kMemory, home.index, wanted};
    if (const auto found = foreign_bytes(debugger_, place)) return from_other_thread(home, *found);
    const Stop stop = debugger_.go_to_last_write(place);
    check_interruption(stop);
    if (stop.reason != interp::StopReason::kWatchpoint) return from_nowhere(home, is_just_loaded);
    if (const auto found = foreign_bytes(debugger_, place)) return from_other_thread(home, *found);
    return from_write(home, stop.written->range);
  }

  Next from_other_thread(Home home, const ForeignBytes& found) {
    const std::optional<OtherWriter> writer = find_other_writer(debugger_, found);
    if (debugger_.is_interrupted()) throw ValueFault{"interrupted"};
    if (!writer) {
      return end(
          fmt::format("{:#x} has changed, and no recorded step wrote that: JavaScript did, or a "
                      "thread past the end of its recording",
                      home.first_byte));
    }
    add(fmt::format("thread {} has written to {:#x}", writer->thread, home.first_byte));
    origin_.crossings.push_back({origin_.hops.size(), *writer});
    Follower other(*writer->debugger);
    other.origin_ = std::move(origin_);
    other.role_ = role_;
    other.is_made_ = is_made_;
    home.index = writer->place.address;
    origin_ = other.follow(other.from_write(home, other.thread_.preview()->access->range));
    return std::nullopt;
  }

  // The debugger is at the step during which `written` changed.
  Next from_write(const Home& home, interp::AddressRange written) {
    const bool is_global = home.kind == Kind::kGlobal;
    const interp::AddressRange wanted{home.first_byte, home.size};
    const interp::StepEffect effect = *thread_.preview();
    const wasm::Instruction instruction = next_instruction(thread_);
    const interp::Instance& instance = *effect.function->instance;
    const bool is_own =
        is_global ? effect.opcode == Opcode::kGlobalSet &&
                        instance.globals[instruction.index]->address == home.index
                  : effect.access && effect.access->is_write && effect.access->range == written;
    if (!is_own) {
      const std::string what =
          is_global ? "sets it" : fmt::format("writes to {:#x}", home.first_byte);
      return end(effect.host_callee != nullptr
                     ? fmt::format("the host {} during {}", what, effect.host_callee->host_name)
                     : fmt::format("the host {} after this step", what));
    }
    if (is_global) {
      add("set by " + debugger_.symbols().instruction(*effect.function, effect.offset));
      return operand(0, home);
    }
    const auto [start, size] = effect.access->range;
    const std::string action = effect_text(debugger_.store(), debugger_.symbols(), effect);
    if (start > wanted.address || start + size < wanted.address + wanted.size) {
      return end(fmt::format("part of its {} bytes is overwritten by {}", wanted.size, action));
    }
    Home part = home;
    part.first_byte -= start;
    if (effect.opcode == Opcode::kMemoryCopy) {
      part.index = instance.memories[instruction.second_index]->address;
      part.first_byte += effect.popped[1].bits;
      add(fmt::format("copied to {:#x} from {:#x}", home.first_byte, part.first_byte));
      return Subject{0, part};
    }
    const wasm::OpcodeInfo& facts = info(effect.opcode);
    if (facts.immediates != wasm::Immediates::kAccess || facts.reads_memory()) {
      return end("written by " + action);
    }
    if (!is_in_prologue()) add("stored at " + address_text(home));
    return operand(1, part);
  }

  Debugger& debugger_;
  const interp::Thread& thread_;
  Origin origin_;
  Role role_ = Role::kPlain;
  bool is_made_ = false;
  bool is_just_loaded_ = false;  // The debugger is at the load.
  std::set<std::pair<const interp::Function*, std::uint32_t>> computations_;
};

Result<Origin> follow_from(Debugger& debugger,
                           const std::function<Follower::Next(Follower&)>& start) {
  const std::uint64_t now = debugger.step();
  if (now == 0) return failure("nothing has run yet");
  Result<Origin> origin = debugger.as_one_movement([&] {
    // A run that has ended has counted its last step, and may have no frame.
    const interp::Trap* trap = debugger.trap();
    if (debugger.thread().has_ended()) debugger.return_to(trap != nullptr ? trap->step : now - 1);
    Follower follower(debugger);
    return catching_faults([&] { return follower.follow(start(follower)); });
  });
  debugger.return_to(origin ? origin->own_step_of(origin->made_at) : now);
  return origin;
}

}  // namespace

std::optional<std::uint64_t> Origin::thread_of(std::size_t hop) const {
  const auto after = std::ranges::upper_bound(crossings, hop, {}, &Crossing::first_hop);
  return after == crossings.begin() ? std::nullopt : std::optional(after[-1].writer.thread);
}

std::uint64_t Origin::own_step_of(std::size_t hop) const {
  return hops[crossings.empty() ? hop : std::min(hop, crossings.front().first_hop - 1)].step;
}

Result<Origin> find_origin(Debugger& debugger, std::uint32_t frame, const Home& home) {
  if (home.kind == Kind::kNone || home.size == 0) {
    return failure("that value is not kept in one place: name a variable, a member or an element");
  }
  const interp::Thread& thread = debugger.thread();
  if (thread.state() == interp::State::kFinished) {
    return failure("the run has ended: go back with rsi or goto");
  }
  const bool is_in_frame = home.kind == Kind::kLocal || home.kind == Kind::kStack;
  const Activation call = is_in_frame ? Activation::of(thread, frame) : Activation();
  return follow_from(debugger, [&](Follower&) {
    const std::optional<std::uint32_t> found = is_in_frame ? call.find(thread) : 0;
    if (!found || (home.kind == Kind::kStack && home.index >= thread.stack(*found).size()) ||
        (home.kind == Kind::kLocal && !thread.local(*found, home.index))) {
      throw ValueFault{"the run has ended: go back with rsi or goto"};
    }
    return Follower::Subject{*found, home};
  });
}

Result<Origin> find_origin_of_trap(Debugger& debugger) {
  const interp::Trap* trap = debugger.trap();
  if (trap == nullptr || trap->function == nullptr || trap->is_host_failure) {
    return failure("there is no trap here, so name a value");
  }
  return follow_from(debugger, [message = trap->message](Follower& follower) {
    return follower.start_at_trap(message);
  });
}

}  // namespace borescope::replay
