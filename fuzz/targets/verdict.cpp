// Our verdict on a module against V8's.

#include <fmt/format.h>

#include <algorithm>

#include "core/wasm/decoder.h"
#include "core/wasm/function_validator.h"
#include "fuzz/support/mutator.h"
#include "fuzz/v8/engine.h"
#include "fuzz/v8/known_differences.h"

namespace borescope::fuzz {
namespace {

// The kinds of difference that the place of an error allows.
std::vector<Difference> differences_at(const wasm::Module& module, const wasm::ModuleError& error) {
  std::vector<Difference> kinds = {Difference::kOnlyWeRefuse};
  if (!error.function) return kinds;
  wasm::FunctionValidator validator(module);
  validator.start(*error.function);
  std::uint32_t last = validator.offset();
  while (validator.offset() < error.offset) {
    last = validator.offset();
    const wasm::Instruction* instruction = validator.read();
    if (instruction == nullptr) break;
    const wasm::ControlFrame& block = validator.controls().back();
    if (instruction->opcode == wasm::Opcode::kEnd && block.opcode == wasm::Opcode::kLoop &&
        std::ranges::any_of(block.results(), &wasm::ValueType::is_reference)) {
      kinds.push_back(Difference::kOnlyWeRefuseAfterLoop);
    }
    validator.apply();
  }
  if (!validator.controls().empty() && validator.controls().back().unreachable) {
    kinds.push_back(Difference::kOnlyWeRefuseDeadCode);
  }
  const std::string_view code = module.view(
      {validator.error() ? last : error.offset, module.functions[*error.function].body.end});
  if (code.size() > 1 && code[0] == '\x1c' && (code[1] & 0x80) != 0) {
    kinds.push_back(Difference::kOnlyWeRefuseWideSelect);
  }
  return kinds;
}

bool is_known_refusal(const wasm::Module& module, const wasm::ModuleError& error) {
  return std::ranges::any_of(differences_at(module, error),
                             [&](Difference kind) { return is_known(kind, error.describe()); });
}

void check(std::string_view bytes) {
  announce(bytes, "wasm disasm FILE");
  const auto [module, error] = wasm::inspect_module(std::string(bytes));
  if (engine::validate(bytes) == !error) return tally(error ? "both refuse" : "both accept");

  const engine::Verdict theirs = engine::compile(bytes);
  if (error ? is_known_refusal(*module, *error)
            : is_known(Difference::kOnlyV8Refuses, theirs.message)) {
    return;
  }
  fail({error ? "only Borescope refuses: " + without_numbers(error->message)
              : "only V8 refuses: " + without_numbers(theirs.reason()),
        fmt::format("Borescope: {}\nV8:        {}", error ? error->describe() : "valid",
                    theirs.describe()),
        error ? error->offset : theirs.offset()});
}

}  // namespace
}  // namespace borescope::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  borescope::fuzz::check(borescope::fuzz::as_text(data, size));
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed) {
  return borescope::fuzz::mutate_module(data, size, most, seed,
                                        {.largest_budget = 80, .mutate_bytes = LLVMFuzzerMutate});
}
