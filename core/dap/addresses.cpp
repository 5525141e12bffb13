#include "core/dap/addresses.h"

#include <fmt/format.h>

#include <deque>

#include "core/base/base64.h"
#include "core/base/text.h"
#include "core/replay/numbers.h"

namespace borescope::dap {
namespace {

constexpr std::int64_t kMostInstructions = 100'000;
constexpr std::uint64_t kMostBytesRead = 16 << 20;
constexpr std::size_t kMostBytesShown = 8;

struct CodeAddress {
  const replay::ModuleSymbols* module = nullptr;
  std::uint32_t offset = 0;
};

CodeAddress parse_code_address(const replay::Symbols& symbols, const Arguments& arguments,
                               const char* name) {
  const std::optional<std::uint64_t> base = replay::parse_number(arguments.text(name));
  const std::uint64_t address = base.value_or(0) + arguments.integer("offset").value_or(0);
  if (!base || address >> 32 >= symbols.modules().size())
    throw Refusal{"no code is at that address"};
  return {symbols.modules()[address >> 32].get(), static_cast<std::uint32_t>(address)};
}

std::vector<wasm::ListingLine> instructions_of(const replay::ModuleSymbols& module,
                                               std::uint32_t function) {
  std::vector<wasm::ListingLine> lines = module.disassembler.function(function);
  std::erase_if(lines, [](const auto& line) { return line.kind != wasm::LineKind::kInstruction; });
  return lines;
}

// Whole functions, with at least `before` instructions ahead of the one at `offset` and `after`
// from it on, as far as the module has them.
std::deque<wasm::ListingLine> instructions_around(const replay::ModuleSymbols& module,
                                                  std::uint32_t offset, std::int64_t before,
                                                  std::int64_t after) {
  const std::vector<wasm::Function>& functions = module.module->functions;
  const auto is_before = [&](const wasm::Function& each) { return each.body.end <= offset; };
  const std::size_t middle = std::ranges::partition_point(functions, is_before) - functions.begin();
  std::deque<wasm::ListingLine> lines;
  for (std::size_t next = middle; next < functions.size() && (after > 0 || next == middle);
       ++next) {
    for (wasm::ListingLine& line : instructions_of(module, next)) {
      --(line.bytes.end <= offset ? before : after);
      lines.push_back(std::move(line));
    }
  }
  for (std::size_t next = middle; next > 0 && before > 0; --next) {
    const std::vector<wasm::ListingLine> more = instructions_of(module, next - 1);
    lines.insert(lines.begin(), more.begin(), more.end());
    before -= std::ssize(more);
  }
  return lines;
}

Json describe_instruction(const replay::Symbols& symbols, Sources& sources,
                          const replay::ModuleSymbols& module, const wasm::ListingLine& line) {
  const std::uint32_t offset = line.bytes.begin;
  std::string bytes;
  for (const char byte : module.module->view(line.bytes).substr(0, kMostBytesShown)) {
    bytes += fmt::format("{}{:02x}", bytes.empty() ? "" : " ", static_cast<std::uint8_t>(byte));
  }
  const std::uint32_t function = module.module->function_at(offset).value_or(0);
  Json instruction = {
      {"address", code_reference(symbols, module, offset)},
      {"instructionBytes", line.bytes.size() > kMostBytesShown ? bytes + "…" : bytes},
      {"instruction", line.depth == 0 ? "end" : line.text},
      {"symbol", printable(module.names.function(function))}};
  const std::optional<wasm::SourceLocation> at = module.lines.find(offset);
  if (Json place = at ? sources.place_of(module, *at) : Json(); !place.is_null()) {
    instruction["location"] = std::move(place["source"]);
    instruction["line"] = place["line"];
  }
  return instruction;
}

}  // namespace

std::string code_reference(const replay::Symbols& symbols, const replay::ModuleSymbols& module,
                           std::uint32_t offset) {
  const auto& modules = symbols.modules();
  const std::uint64_t number =
      std::ranges::find(modules, &module, [](const auto& each) { return each.get(); }) -
      modules.begin();
  return fmt::format("{:#010x}", number << 32 | offset);
}

interp::CodeLocation find_instruction(const replay::Symbols& symbols, const Arguments& arguments) {
  const auto [module, offset] = parse_code_address(symbols, arguments, "instructionReference");
  const std::optional<std::uint32_t> step = module->step_at_or_after(offset);
  if (!step) throw Refusal{"no instruction is at that address"};
  return {module->module.get(), *step};
}

Json disassemble(const replay::Symbols& symbols, Sources& sources, const Arguments& arguments) {
  const auto [module, offset] = parse_code_address(symbols, arguments, "memoryReference");
  const std::int64_t first = arguments.integer("instructionOffset").value_or(0);
  const std::int64_t count = arguments.integer("instructionCount").value_or(0);
  if (count < 0 || count > kMostInstructions || first < -kMostInstructions ||
      first > kMostInstructions) {
    throw Refusal{fmt::format("a listing reaches at most {} instructions", kMostInstructions)};
  }
  const auto lines = instructions_around(*module, offset, -first, first + count);
  const auto is_before = [&](const wasm::ListingLine& line) { return line.bytes.end <= offset; };
  const std::int64_t start = std::ranges::partition_point(lines, is_before) - lines.begin() + first;
  // The count must be met, with lines that the editor leaves out.
  const Json nothing = {{"address", "-1"}, {"instruction", ""}, {"presentationHint", "invalid"}};
  Json instructions = Json::array();
  for (std::int64_t index = start; index < start + count; ++index) {
    instructions.push_back(index >= 0 && index < std::ssize(lines)
                               ? describe_instruction(symbols, sources, *module, lines[index])
                               : nothing);
  }
  return {{"instructions", std::move(instructions)}};
}

std::string memory_reference(std::uint32_t memory, std::uint64_t address) {
  return memory == 0 ? fmt::format("{:#x}", address) : fmt::format("{:#x}@{}", address, memory);
}

Json read_memory(const interp::Store& store, const Arguments& arguments) {
  const std::string reference = arguments.text("memoryReference");
  const std::size_t mark = reference.find('@');
  const auto base = replay::parse_number(reference.substr(0, mark));
  const auto number = mark == reference.npos ? 0 : replay::parse_number(reference.substr(mark + 1));
  if (!base || !number || *number >= store.memories().size()) {
    throw Refusal{"no memory is at " + printable(reference)};
  }
  const interp::Memory& memory = store.memories()[*number];
  const std::uint64_t count = std::min(arguments.count("count").value_or(0), kMostBytesRead);
  // An address below 0 wraps around, to where nothing can be read.
  const std::uint64_t address = *base + arguments.integer("offset").value_or(0);
  const std::uint64_t end = memory.contents.size();
  const std::string_view bytes =
      address < end ? *memory.read(address, std::min(count, end - address)) : "";
  const bool is_below = static_cast<std::int64_t>(address) < 0;
  return {{"address", fmt::format("{:#x}", address)},
          {"data", to_base64(bytes)},
          {"unreadableBytes", is_below ? std::min(count, -address) : count - bytes.size()}};
}

}  // namespace borescope::dap
