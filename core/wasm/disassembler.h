#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/wasm/instruction.h"
#include "core/wasm/module.h"
#include "core/wasm/names.h"

namespace borescope::wasm {

enum class LineKind : std::uint8_t {
  kDeclaration,  // Anything outside a body, a function's header and its locals.
  kInstruction,
  kUndecodable,  // The rest of a body, as a comment that says why.
};

struct ListingLine {
  LineKind kind = LineKind::kDeclaration;
  ByteRange bytes;               // Empty for a line that has no bytes of its own.
  std::uint32_t depth = 0;       // A function's header is at 0, and its outermost code at 1.
  Opcode opcode = Opcode::kNop;  // Of a kInstruction.
  std::string text;              // Not indented. It holds no control characters.
};

class TextWriter;

// Lists a module, valid or not, in the standard text syntax. It must not outlive its arguments.
class Disassembler {
 public:
  using Sink = std::function<void(ListingLine&&)>;

  Disassembler(const Module& module, const Names& names, bool demangles = false);
  ~Disassembler();

  // The header, the locals and one line for each instruction, in order of offset. The last `end`
  // is the line ")". Costs time in proportion to that function alone.
  std::vector<ListingLine> function(std::uint32_t index) const;
  // The whole module, from "(module" to ")", one line at a time.
  void list(const Sink& take) const;

  // One instruction of `function`, with labels as numbers: "local.get $lhs".
  std::string text(const Instruction& instruction, std::uint32_t function) const;
  // The same for the instruction at `offset`. Empty if that is outside every body.
  std::string text_at(std::uint32_t offset) const;

 private:
  void list_function(std::uint32_t index, const Sink& take) const;

  const Module& module_;
  std::unique_ptr<const TextWriter> writer_;
};

// A line for a terminal or a file: its offset as a comment, the indentation and the text.
std::string format_line(const ListingLine& line);

}  // namespace borescope::wasm
