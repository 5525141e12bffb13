#include "core/wasm/disassembler.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/wasm/text_writer.h"

namespace borescope::wasm {
namespace {

constexpr std::size_t kLocalsLineLength = 72;
// Deeper blocks stay at this level, or the listing would grow with the square of the nesting.
constexpr std::uint32_t kDeepestIndentation = 40;

class FunctionListing {
 public:
  FunctionListing(const Module& module, const TextWriter& writer, std::uint32_t index,
                  const Disassembler::Sink& take)
      : module_(module),
        writer_(writer),
        index_(index),
        body_(module.functions[index].body),
        reader_(module, module.functions[index]),
        take_(take) {}

  void list() {
    const ByteRange declarations{body_.begin, reader_.error() ? body_.begin : reader_.offset()};
    take_({.bytes = declarations,
           .text = fmt::format("(func {} {}", writer_.definition(NameKind::kFunction, index_),
                               writer_.type_use(module_.functions[index_].type_index, index_))});
    listed_end_ = declarations.end;
    list_locals();
    while (const Instruction* instruction = reader_.next()) {
      if (instruction->opcode == Opcode::kEnd && labels_.empty()) return close(*instruction);
      list_instruction(*instruction);
    }
    list_rest(reader_.error() ? reader_.error()->message : "the function lacks its last end");
    take_({.bytes = {body_.end, body_.end}, .text = ")"});
  }

 private:
  void list_locals() {
    std::string text;
    const auto flush = [&] {
      if (text.empty()) return;
      take_({.bytes = {listed_end_, listed_end_}, .depth = 1, .text = "(local" + text + ")"});
      text.clear();
    };
    auto local = static_cast<std::uint32_t>(module_.function_type(index_).params.size());
    for (const LocalGroup& group : reader_.local_groups()) {
      const std::string type = ' ' + writer_.type(group.type);
      for (const std::uint32_t end = local + group.count; local < end; ++local) {
        const std::string_view name = writer_.identifier(NameKind::kLocal, local, index_);
        if (!name.empty()) {
          flush();
          text = fmt::format(" {}", name);
        }
        text += type;
        if (!name.empty() || text.size() >= kLocalsLineLength) flush();
      }
    }
    flush();
  }

  void list_instruction(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    const bool opens = info(opcode).immediates == Immediates::kBlock || opcode == Opcode::kTryTable;
    const bool closes = opcode == Opcode::kEnd || opcode == Opcode::kDelegate;
    const bool divides =
        opcode == Opcode::kElse || opcode == Opcode::kCatch || opcode == Opcode::kCatchAll;

    std::string label = opens ? writer_.label(index_, block_count_++) : "";
    if (closes && !labels_.empty()) {
      label = std::move(labels_.back());
      labels_.pop_back();
    }
    listed_end_ = instruction.offset + instruction.size;
    ListingLine line{.kind = LineKind::kInstruction,
                     .bytes = {instruction.offset, listed_end_},
                     .depth = static_cast<std::uint32_t>(labels_.size()) + 1,
                     .opcode = opcode,
                     .text = writer_.instruction(instruction, {index_, labels_, label})};
    if (divides && !labels_.empty()) --line.depth;
    if (opcode == Opcode::kEnd) line.text += ' ' + label;
    if (opens) labels_.push_back(std::move(label));
    take_(std::move(line));
  }

  void close(const Instruction& end) {
    listed_end_ = end.offset + end.size;
    take_({LineKind::kInstruction, {end.offset, listed_end_}, 0, Opcode::kEnd, ")"});
    if (listed_end_ != body_.end) list_rest("bytes follow the function's last end");
  }

  void list_rest(const std::string& reason) {
    take_({.kind = LineKind::kUndecodable,
           .bytes = {listed_end_, body_.end},
           .depth = 1,
           .text = ";; " + reason});
  }

  const Module& module_;
  const TextWriter& writer_;
  const std::uint32_t index_;
  const ByteRange body_;
  InstructionReader reader_;
  const Disassembler::Sink& take_;
  std::vector<std::string> labels_;
  std::uint32_t block_count_ = 0;
  std::uint32_t listed_end_ = 0;
};

}  // namespace

Disassembler::Disassembler(const Module& module, const Names& names, bool demangles)
    : module_(module), writer_(std::make_unique<TextWriter>(module, names, demangles)) {}

Disassembler::~Disassembler() = default;

void Disassembler::list_function(std::uint32_t index, const Sink& take) const {
  const Function& function = module_.functions[index];
  if (!function.is_imported) return FunctionListing(module_, *writer_, index, take).list();
  take({.text = fmt::format("(func {} {})", writer_->definition(NameKind::kFunction, index),
                            writer_->type_use(function.type_index, index))});
}

std::vector<ListingLine> Disassembler::function(std::uint32_t index) const {
  std::vector<ListingLine> lines;
  list_function(index, [&](ListingLine&& line) { lines.push_back(std::move(line)); });
  return lines;
}

std::string Disassembler::text(const Instruction& instruction, std::uint32_t function) const {
  return writer_->instruction(instruction, {.function = function});
}

std::string Disassembler::text_at(std::uint32_t offset) const {
  const std::optional<std::uint32_t> function = module_.function_at(offset);
  if (!function) return "";
  InstructionReader reader(module_, ByteRange{offset, module_.functions[*function].body.end});
  const Instruction* instruction = reader.next();
  return instruction != nullptr ? text(*instruction, *function) : "";
}

std::string format_line(const ListingLine& line) {
  constexpr std::size_t kOffsetWidth = std::string_view("(;@0x000000;)").size();
  std::string text = line.bytes.empty() ? std::string(kOffsetWidth, ' ')
                                        : fmt::format("(;@{:#08x};)", line.bytes.begin);
  text.append(1 + 2 * std::min(line.depth, kDeepestIndentation), ' ');
  return text += line.text;
}

}  // namespace borescope::wasm
