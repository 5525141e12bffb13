#include "gui/stepper/model/listing.h"

#include "core/base/text.h"

namespace borescope::gui {
namespace {

using wasm::Immediates;
using wasm::LineKind;
using wasm::ListingLine;
using wasm::Opcode;

constexpr std::size_t kMostDeclarationLines = 500'000;
constexpr std::uint32_t kRowsAroundError = 4;

std::vector<std::uint32_t> labels_of(const wasm::Instruction& instruction) {
  std::vector<std::uint32_t> labels;
  switch (info(instruction.opcode).immediates) {
    case Immediates::kLabelTable:
      labels = instruction.labels;
      [[fallthrough]];
    case Immediates::kLabel:
    case Immediates::kBranchCast:
      if (instruction.opcode != Opcode::kRethrow && instruction.opcode != Opcode::kDelegate) {
        labels.push_back(instruction.index);
      }
      break;
    case Immediates::kTryTable:
      for (const wasm::CatchClause& clause : instruction.catches) labels.push_back(clause.label);
      break;
    default:
      break;
  }
  return labels;
}

// Raw bytes of `range` near `offset`. One row starts with that byte, or is empty if it is missing.
std::vector<ListingLine> raw_rows(wasm::ByteRange range, std::uint32_t offset) {
  std::vector<ListingLine> rows;
  const auto add = [&](std::uint32_t begin, std::uint32_t end) {
    rows.push_back({.kind = LineKind::kUndecodable, .bytes = {begin, end}, .depth = 1});
  };
  constexpr std::uint32_t kReach = kRowsAroundError * kBytesPerRow;
  for (std::uint32_t at = offset - std::min(offset - range.begin, kReach); at < offset;
       at += kBytesPerRow) {
    add(at, std::min(at + kBytesPerRow, offset));
  }
  if (offset >= range.end) add(offset, offset);
  for (std::uint32_t at = offset; at < std::min(range.end, offset + kReach); at += kBytesPerRow) {
    add(at, std::min(at + kBytesPerRow, range.end));
  }
  return rows;
}

}  // namespace

Listing::Listing(const ListedModule& listed, std::uint32_t function)
    : module(listed.shared_from_this()), function(function) {
  const wasm::Function* defined =
      function == kDeclarations ? nullptr : &listed.module().functions[function];
  if (!defined) {
    list_declarations();
  } else if (!defined->is_imported && defined->body.end == 0) {
    lines.push_back({.text = ";; the module stops decoding before this function's body"});
  } else {
    lines = listed.disassembler().function(function);
  }
  if (listed.error() && site_of_error(listed).function == function) add_error(*listed.error());
  // Rows without bytes take the offset of the row before, so that all are in order.
  std::uint32_t end = 0;
  for (ListingLine& line : lines) {
    if (line.bytes.empty() && line.bytes.begin == 0) line.bytes = {end, end};
    end = line.bytes.end;
    greatest_depth = std::max(greatest_depth, line.depth);
  }
  if (defined && !defined->body.empty()) link_branches();
}

void Listing::list_declarations() {
  wasm::Module outline = module->module();
  for (wasm::Function& each : outline.functions) each.body = {};
  std::size_t count = 0;
  wasm::Disassembler(outline, module->names(), true).list([&](ListingLine&& line) {
    if (++count <= kMostDeclarationLines) lines.push_back(std::move(line));
  });
  if (count > lines.size()) {
    lines.push_back({.text = ";; the rest is too long for this view: use `borescope wasm disasm`"});
  }
}

void Listing::add_error(const wasm::ModuleError& error) {
  const auto size = static_cast<std::uint32_t>(module->module().bytes.size());
  const std::uint32_t offset = std::min(error.offset, size);
  auto row = std::ranges::find_if(lines, [&](const ListingLine& line) {
    return line.bytes.contains(offset) ||
           (line.kind == LineKind::kUndecodable && line.bytes.end == offset);
  });
  if (row == lines.end() || row->kind == LineKind::kUndecodable) {
    const bool is_listed = row != lines.end();
    wasm::ByteRange unlisted = {0, size};
    for (const ListingLine& line : lines) {
      if (line.bytes.end <= offset) unlisted.begin = std::max(unlisted.begin, line.bytes.end);
    }
    const std::vector<ListingLine> raw = raw_rows(is_listed ? row->bytes : unlisted, offset);
    row = lines.insert(is_listed ? lines.erase(row) : lines.end() - 1, raw.begin(), raw.end());
    while (row->bytes.begin != offset) ++row;
  }
  error_row = static_cast<int>(row - lines.begin());
  lines.insert(row + 1, {.bytes = {row->bytes.end, row->bytes.end},
                         .depth = row->depth,
                         .text = printable(error.message)});
}

void Listing::link_branches() {
  struct Block {
    int row = 0;
    bool is_loop = false;
    std::vector<int> leavers;    // Rows that branch to its end.
    std::optional<int> chooser;  // Its `if`, until an `else` is found.
  };
  std::vector<Block> open(1);
  const auto link = [&](int from, int to) {
    std::vector<int>& known = targets[from];
    if (known.empty() || known.back() != to) known.push_back(to);
  };
  wasm::InstructionReader reader(module->module(), module->module().functions[function]);
  int row = 0;
  while (const wasm::Instruction* next = open.empty() ? nullptr : reader.next()) {
    while (row < std::ssize(lines) && !lines[row].bytes.contains(next->offset)) ++row;
    if (row == std::ssize(lines)) return;
    std::vector<std::uint32_t> labels = labels_of(*next);
    std::ranges::sort(labels);
    for (const std::uint32_t label : labels) {
      if (label >= open.size()) continue;
      Block& block = open[open.size() - 1 - label];
      block.is_loop ? link(row, block.row) : block.leavers.push_back(row);
    }
    const Opcode opcode = next->opcode;
    const Immediates immediates = info(opcode).immediates;
    if (immediates == Immediates::kFunction && next->index < module->module().functions.size()) {
      callees[row] = next->index;
    } else if (immediates == Immediates::kBlock || immediates == Immediates::kTryTable) {
      open.push_back({row, opcode == Opcode::kLoop});
      if (opcode == Opcode::kIf) open.back().chooser = row;
    } else if (opcode == Opcode::kElse || opcode == Opcode::kEnd || opcode == Opcode::kDelegate) {
      if (const auto chooser = std::exchange(open.back().chooser, {})) link(*chooser, row);
      if (opcode == Opcode::kElse) continue;
      for (const int leaver : open.back().leavers) link(leaver, row);
      open.pop_back();
    }
  }
}

int Listing::row_at(std::uint32_t offset) const {
  if (error_row && offset == module->error()->offset) return *error_row;
  const auto after = std::ranges::partition_point(
      lines, [&](const ListingLine& line) { return line.bytes.begin <= offset; });
  return offset == 0 ? 0 : std::max(static_cast<int>(after - lines.begin()) - 1, 0);
}

bool Listing::is_step(int row) const {
  return lines[row].kind == LineKind::kInstruction && wasm::is_step(lines[row].opcode);
}

Site site_of_error(const ListedModule& invalid) {
  const wasm::ModuleError& error = *invalid.error();
  const std::vector<wasm::Function>& functions = invalid.module().functions;
  const bool is_in_body = error.function && *error.function < functions.size() &&
                          functions[*error.function].body.end != 0 &&
                          functions[*error.function].body.begin <= error.offset &&
                          error.offset <= functions[*error.function].body.end;
  return {&invalid, is_in_body ? *error.function : kDeclarations, error.offset};
}

}  // namespace borescope::gui
