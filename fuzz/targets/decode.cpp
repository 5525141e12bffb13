// Decodes, validates and lists a module, with its names and source lines.

#include <fmt/format.h>

#include "core/wasm/decoder.h"
#include "core/wasm/disassembler.h"
#include "core/wasm/function_validator.h"
#include "core/wasm/source/line_table.h"
#include "fuzz/support/mutator.h"
#include "fuzz/support/target.h"

namespace borescope::fuzz {
namespace {

using namespace wasm;

// The interpreter follows the validator one instruction at a time, without its fast path.
void check_fast_path(const Module& module, const std::optional<ModuleError>& error) {
  if (error && !error->function) return;
  FunctionValidator validator(module);
  for (auto index = module.imported_function_count;
       index < module.functions.size() && !validator.error(); ++index) {
    validator.start(index);
    while (validator.read() != nullptr) validator.apply();
  }
  const std::optional<ModuleError>& slow = validator.error();
  if (!slow && !error) return;
  if (slow && error && slow->offset == error->offset && slow->message == error->message) return;
  fail({"the validator's fast path changes its verdict",
        fmt::format("with it:    {}\nwithout it: {}", error ? error->describe() : "valid",
                    slow ? slow->describe() : "valid"),
        (slow ? slow : error)->offset});
}

void check_line(const ListingLine& line, const Module& module, bool is_valid) {
  if (line.bytes.begin > line.bytes.end || line.bytes.end > module.bytes.size()) {
    fail({"a line of the listing lies outside the module", line.text});
  }
  if (is_valid && line.kind == LineKind::kUndecodable) {
    fail({"a valid function cannot be listed", line.text, line.bytes.begin});
  }
  if (has_control_character(line.text)) {
    fail({"the listing holds a control character", line.text, line.bytes.begin});
  }
}

void check_lines(const Module& module) {
  const LineTable lines = LineTable::load(module);
  if (lines.empty() || module.functions.empty()) return;
  lines.read_all();
  const ByteRange body = module.functions.back().body;
  const std::optional<SourceLocation> source = lines.find(body.begin + body.size() / 2);
  if (!source) return;
  for (const std::uint32_t offset : lines.offsets_of(source->file, source->line)) {
    if (!module.function_at(offset)) fail({"a source line lies outside the code", "", offset});
  }
}

void check(std::string_view bytes) {
  announce(bytes, "wasm disasm FILE --demangle");
  const auto [module, error] = inspect_module(std::string(bytes));
  if (error && error->offset > bytes.size()) {
    fail({"an error lies outside the module", error->describe()});
  }
  check_fast_path(*module, error);
  const Names names(*module);
  const Disassembler disassembler(*module, names, /*demangles=*/true);
  if (error) disassembler.text_at(error->offset);
  if (const auto function = names.find_function("f");
      function && *function >= module->functions.size()) {
    fail({"a name leads to a function that is not there"});
  }
  disassembler.list([&](const ListingLine& line) { check_line(line, *module, !error); });
  check_lines(*module);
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
                                        {.largest_budget = 24, .mutate_bytes = LLVMFuzzerMutate});
}
