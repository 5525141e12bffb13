#include "core/debug/failure.h"

#include <fmt/format.h>

#include <cstring>

#include "core/debug/frames.h"
#include "core/interp/invoke.h"

namespace borescope::replay {
namespace {

constexpr std::uint64_t kLongestMessage = 2000;
constexpr std::uint32_t kMostPanicFrames = 16;
constexpr std::uint64_t kMostFormattingSteps = 50'000'000;

std::uint64_t word_at(const interp::Memory& memory, std::uint64_t address, std::uint64_t index) {
  std::uint32_t word = 0;
  memory.read(address + 4 * index, 4).value_or("").copy(reinterpret_cast<char*>(&word), 4);
  return word;
}

std::string text_at(const interp::Memory& memory, std::uint64_t address, std::uint64_t size) {
  const std::uint64_t end = memory.contents.size();
  if (address >= end) return {};
  return std::string(*memory.read(address, std::min({size, kLongestMessage, end - address})));
}

// Emscripten's is an import, which takes the condition, the file and the line.
std::optional<std::string> assertion_message(const interp::Thread& thread) {
  const std::optional<interp::StepEffect> call = thread.preview();
  if (!call || call->host_callee == nullptr || call->popped.size() != 4 ||
      !call->host_callee->host_name.ends_with(".__assert_fail") ||
      call->function->instance->memories.empty()) {
    return std::nullopt;
  }
  const auto text = [&](std::size_t argument) -> std::string {
    return text_at(*call->function->instance->memories[0], call->popped[argument].bits, UINT64_MAX)
        .c_str();
  };
  return fmt::format("{}, at {}:{}", text(0), text(1), call->popped[2].bits);
}

// The method of a `dyn PanicPayload` that gives its message.
interp::Function* find_getter(const Debugger& debugger, const interp::Instance& instance,
                              std::uint64_t methods) {
  constexpr std::uint64_t kFirstMethod = 3;
  constexpr std::uint64_t kMostMethods = 5;
  for (std::uint64_t slot = kFirstMethod; slot < kFirstMethod + kMostMethods; ++slot) {
    const std::uint64_t index = word_at(*instance.memories[0], methods, slot);
    if (index >= instance.tables[0]->size()) continue;
    const interp::Reference item = instance.tables[0]->get(index);
    if (item.kind() != interp::Reference::Kind::kFunction) continue;
    interp::Function& function = debugger.store().functions()[item.payload()];
    if (debugger.symbols().name(function).ends_with("PanicPayload>::get")) return &function;
  }
  return nullptr;
}

// Without a standard error stream, Rust never formats a panic's message. The module holds the code
// for it though, so that is run on the side. The debugger is at the start of the panic's hook.
std::optional<std::string> format_panic(Debugger& debugger) {
  const interp::Instance& instance = *debugger.thread().frame(0).function->instance;
  const std::vector<interp::Value> arguments = debugger.thread().locals(0);
  if (arguments.size() < 3 || instance.memories.empty() || instance.tables.empty()) return {};
  interp::Function* getter = find_getter(debugger, instance, arguments[1].bits);
  if (getter == nullptr || debugger.store().type_of(*getter).params.size() != 2) return {};
  std::optional<std::string> message;
  debugger.experiment([&](interp::Store& store) {
    constexpr std::int32_t kResult = 16;  // Beneath anything that is in use.
    const interp::Outcome outcome = interp::invoke(
        store, *getter, {interp::Value::i32(kResult), arguments[0]}, kMostFormattingSteps);
    if (outcome.state != interp::State::kFinished) return;
    // It gives a `&dyn Any`, to a &str of two words or to a String: capacity, pointer and length.
    const interp::Memory& memory = *instance.memories[0];
    const std::uint64_t text = word_at(memory, kResult, 0);
    const std::uint64_t words = word_at(memory, word_at(memory, kResult, 1), 1) / 4;
    if (words != 2 && words != 3) return;
    const std::uint64_t length = word_at(memory, text, words - 1);
    if (words == 3 && length > word_at(memory, text, 0)) return;
    message = text_at(memory, word_at(memory, text, words - 2), length);
  });
  return message;
}

std::optional<std::string> panic_message(Debugger& debugger) {
  const std::vector<Frame> frames =
      frames_of(debugger.thread(), debugger.symbols(), kMostPanicFrames);
  const auto hook = std::ranges::find_if(frames, [](const Frame& frame) {
    const std::string name = frame.name();
    return frame.module != nullptr && !frame.is_inlined() && name.starts_with("std::panicking::") &&
           name.ends_with("panic_with_hook");
  });
  if (hook == frames.end()) return std::nullopt;
  const std::uint64_t now = debugger.step();
  debugger.return_to(debugger.thread().frame(hook->wasm_frame).first_step);
  const std::string message = format_panic(debugger).value_or("its message cannot be read");
  debugger.return_to(now);
  return message;
}

}  // namespace

Failure describe_failure(Debugger& debugger) {
  const interp::Trap trap = *debugger.trap();
  if (trap.is_host_failure) return {"Stopped", trap.message};
  const RecordedFailure* recorded = debugger.program().failure.get();
  const bool is_uncaught = recorded != nullptr && recorded->uncaught_error && recorded->cause &&
                           recorded->cause->step == trap.step;
  Failure found{"Trap", trap.message};
  if (const std::optional<std::string> message = assertion_message(debugger.thread())) {
    found = {"Assertion failed", *message};
  } else if (const std::optional<std::string> panic = panic_message(debugger)) {
    found = {"Panic", *panic};
  } else if (trap.is_exception && is_uncaught) {
    constexpr std::string_view kPrefix = "Uncaught ";
    const std::string& error = *recorded->uncaught_error;
    found = {"Uncaught exception", error.substr(error.starts_with(kPrefix) ? kPrefix.size() : 0)};
  } else if (trap.is_exception && !debugger.thread().has_ended()) {
    found = {"Abort", "the program gave up"};
  }
  if (!is_uncaught && !debugger.thread().has_ended()) found.kind += ", caught by the host";
  return found;
}

}  // namespace borescope::replay
