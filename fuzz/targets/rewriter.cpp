// The rewriter that `run --wasm` applies inside a traced program must keep a module valid.

#include "core/recording/rewriter.h"
#include "core/wasm/decoder.h"
#include "fuzz/support/mutator.h"
#include "fuzz/support/target.h"

namespace borescope::fuzz {
namespace {

void require_valid(const std::string& bytes, const std::string& what) {
  announce(bytes, "wasm disasm FILE");
  const std::optional<wasm::ModuleError> error = wasm::inspect_module(bytes).error;
  // The recorder leaves a module alone when the engine refuses its rewriting for its size.
  if (!error || error->fault == wasm::Fault::kOverLimit) return;
  fail(
      {what + " is invalid: " + without_numbers(error->message), error->describe(), error->offset});
}

void check(std::string_view bytes) {
  announce(bytes, "wasm disasm FILE");
  const auto module = wasm::decode_module(std::string(bytes));
  if (!module) return;
  const recording::Layout layout(**module);
  require_valid(recording::rewrite(**module, layout), "the rewritten module");
  require_valid(recording::make_bridge(**module, layout), "the bridge");
  tally("rewritten");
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
      {.wants_valid = true, .largest_budget = 100, .mutate_bytes = LLVMFuzzerMutate});
}
