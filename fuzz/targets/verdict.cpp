// Our verdict on a module against V8's.

#include <fmt/format.h>

#include "core/wasm/decoder.h"
#include "core/wasm/function_validator.h"
#include "fuzz/support/mutator.h"
#include "fuzz/v8/engine.h"
#include "fuzz/v8/known_differences.h"

namespace borescope::fuzz {
namespace {

bool is_in_dead_code(const wasm::Module& module, const wasm::ModuleError& error) {
  if (!error.function) return false;
  wasm::FunctionValidator validator(module);
  validator.start(*error.function);
  while (validator.offset() < error.offset && validator.read() != nullptr) validator.apply();
  return !validator.controls().empty() && validator.controls().back().unreachable;
}

bool is_known_refusal(const wasm::Module& module, const wasm::ModuleError& error) {
  return is_known(Difference::kOnlyWeRefuse, error.describe()) ||
         (is_in_dead_code(module, error) &&
          is_known(Difference::kOnlyWeRefuseDeadCode, error.describe()));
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
