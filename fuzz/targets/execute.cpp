// Our interpreter against V8: results, traps, globals, tables and memories.

#include <fmt/format.h>

#include <algorithm>

#include "core/interp/invoke.h"
#include "core/wasm/decoder.h"
#include "core/wasm/function_validator.h"
#include "fuzz/support/harness.h"
#include "fuzz/support/mutator.h"
#include "fuzz/v8/engine.h"
#include "fuzz/v8/known_differences.h"

namespace borescope::fuzz {
namespace {

constexpr std::uint64_t kStepLimit = 30'000;

std::string list(std::span<const interp::Value> values) {
  std::string text;
  for (const interp::Value& value : values) {
    text += fmt::format("{}{}", text.empty() ? "" : " ", static_cast<std::int64_t>(value.bits));
  }
  return text;
}

// Empty when there is nothing to hold V8 to.
std::optional<engine::Run> interpret(const std::shared_ptr<const wasm::Module>& module,
                                     const std::string& name) {
  interp::Store store;
  const auto instance = store.instantiate(module, {});
  if (!instance) return engine::Run{"failed to instantiate", instance.error().message};
  const auto call = [&](std::string_view exported) {
    auto* function = std::get<interp::Function*>(*(*instance)->find_export(exported));
    return interp::invoke(store, *function, {}, kStepLimit);
  };

  const interp::Outcome outcome = call(name);
  if (outcome.state == interp::State::kPaused) {
    tally("not compared: over the step limit");
    return std::nullopt;
  }
  // V8 may then branch another way, and never end.
  if (outcome.engine_dependence.count != 0) {
    tally("not compared: made a NaN or used relaxed SIMD");
    return std::nullopt;
  }
  engine::Run run{.ending = "returned", .results = list(outcome.results)};
  if (outcome.state == interp::State::kTrapped) {
    run = {outcome.trap->is_exception ? "threw" : "trapped", outcome.trap->message};
    if (!outcome.trap->is_exception) run.trap_offset = outcome.trap->offset;
  }
  run.state = list(call(Harness::kState).results);
  for (const interp::Memory* memory : (*instance)->memories) {
    run.memories.emplace_back(*memory->read(0, memory->contents.size()));
  }
  return run;
}

std::string describe(const engine::Run& run) {
  return fmt::format("{} [{}] {}{}\n  globals and tables: [{}]", run.ending, run.results,
                     run.message, run.trap_offset ? fmt::format(" at {:#x}", *run.trap_offset) : "",
                     run.state);
}

std::string first_difference(const std::vector<std::string>& ours,
                             const std::vector<std::string>& theirs) {
  for (std::size_t index = 0; index < std::min(ours.size(), theirs.size()); ++index) {
    if (ours[index] == theirs[index]) continue;
    const auto address =
        std::ranges::mismatch(ours[index], theirs[index]).in1 - ours[index].begin();
    return fmt::format("\nmemory {} first differs at {:#x}", index, address);
  }
  return "";
}

const char* disagreement(const engine::Run& ours, const engine::Run& theirs) {
  if (ours.ending != theirs.ending) return "the call ends differently in V8";
  if (ours.trap_offset != theirs.trap_offset) return "the call traps elsewhere in V8";
  if (ours.results != theirs.results) return "the results differ from V8's";
  if (ours.state != theirs.state) return "globals or tables differ from V8's";
  return ours.memories != theirs.memories ? "memory differs from V8's" : nullptr;
}

bool delegates_inside_try_table(const wasm::Module& module) {
  wasm::FunctionValidator validator(module);
  for (auto index = module.imported_function_count; index < module.functions.size(); ++index) {
    for (validator.start(index); const wasm::Instruction* next = validator.read();
         validator.apply()) {
      if (next->opcode == wasm::Opcode::kDelegate &&
          std::ranges::contains(validator.controls(), wasm::Opcode::kTryTable,
                                &wasm::ControlFrame::opcode)) {
        return true;
      }
    }
  }
  return false;
}

bool is_known_run(const wasm::Module& module, const engine::Run& theirs) {
  return is_known(Difference::kRun, theirs.message) ||
         (delegates_inside_try_table(module) && is_known(Difference::kRunWithDelegate, ""));
}

void check(std::string_view bytes) {
  announce(bytes, "wasm disasm FILE");
  const auto original = wasm::decode_module(std::string(bytes));
  if (!original) return;
  const std::optional<Harness> harness = make_harness(**original, Imports::kDefine);
  if (!harness) return tally("not compared: too large");
  announce(harness->bytes, "wasm disasm FILE");
  const auto module = wasm::decode_module(harness->bytes);
  if (!module) fail({"the harness is invalid", module.error().describe(), module.error().offset});
  if (const engine::Verdict verdict = engine::compile(harness->bytes);
      verdict.kind != engine::Verdict::Kind::kValid) {
    if (is_known(Difference::kOnlyV8Refuses, verdict.message)) return;
    fail({"only V8 refuses: " + without_numbers(verdict.reason()), verdict.message,
          verdict.offset()});
  }

  for (const std::string& name : harness->calls) {
    announce(harness->bytes, "step FILE --invoke " + name);
    const std::optional<engine::Run> ours = interpret(*module, name);
    if (!ours) continue;
    const engine::Run theirs = engine::run(name);
    const char* kind = disagreement(*ours, theirs);
    if (kind == nullptr) {
      tally("agreed: " + ours->ending);
    } else if (!is_known_run(**module, theirs)) {
      fail({kind,
            fmt::format("Borescope: {}\nV8:        {}{}", describe(*ours), describe(theirs),
                        first_difference(ours->memories, theirs.memories)),
            ours->trap_offset ? ours->trap_offset : theirs.trap_offset});
    }
  }
}

}  // namespace
}  // namespace borescope::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  borescope::fuzz::check(borescope::fuzz::as_text(data, size));
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed) {
  return borescope::fuzz::mutate_module(
      data, size, most, seed,
      {.wants_valid = true, .largest_budget = 300, .mutate_bytes = LLVMFuzzerMutate});
}
