#pragma once

// What DWARF says of a program, in the terms of its module. A DebugInfo makes and owns all of it,
// and none of it changes or moves afterwards. Names are the module's own text: see `printable`.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/wasm/module.h"

namespace borescope::dwarf {

// One step of a location expression, with whatever it refers to already looked up.
struct Operation {
  enum class Code : std::uint8_t {
    kConstant,
    kLocal,  // These three push a value of the running Wasm: `operand` is its index.
    kGlobal,
    kOperand,
    kFrameBase,
    kPick,
    kDrop,
    kSwap,
    kRotate,
    kLoad,  // Of `operand` bytes.
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kModulo,
    kAnd,
    kOr,
    kXor,
    kShiftLeft,
    kShiftRight,
    kShiftRightSigned,
    kEqual,
    kNotEqual,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
    kNegate,
    kNot,
    kToSigned,  // Of `operand` bits.
    kToUnsigned,
    kIsValue,  // The top of the stack is the value, and not its address.
    kBytes,    // The value is `bytes`.
    kPiece,    // What came before describes the next `operand` bytes.
    kUnknown,  // What this piece holds cannot be known.
  };

  Code code = Code::kUnknown;
  std::uint64_t operand = 0;
  std::string_view bytes;
};
using Location = std::vector<Operation>;

struct Enumerator {
  std::string_view name;
  std::uint64_t value = 0;
};

struct Type {
  enum class Kind : std::uint8_t {
    kVoid,
    kBool,
    kInteger,
    kFloat,
    kEnum,
    kPointer,
    kReference,
    kArray,
    kStruct,  // Or a class, or a Rust enum with fields.
    kUnion,
    kAlias,  // A typedef, or a qualifier such as const.
    kFunction,
    kOpaque,  // Only its bytes can be shown.
  };

  std::string full_name() const { return name + suffix; }
  bool is_aggregate() const { return kind == Kind::kStruct || kind == Kind::kUnion; }

  Kind kind = Kind::kVoid;
  std::string name;        // What C writes before a declared name,
  std::string suffix;      // and after it.
  std::uint64_t size = 0;  // Not of an alias, an array or a declaration: see DebugInfo::size_of.
  const Type* target = nullptr;        // What it points to, holds or stands for.
  std::optional<std::uint64_t> count;  // Of an array, if that is a constant.
  bool is_signed = false;
  bool is_character = false;
  bool is_rust = false;
  bool is_scoped = false;       // An enum whose names are written after its own.
  bool is_declaration = false;  // Another unit may define it.
  std::vector<Enumerator> enumerators;
  std::uint64_t entry = 0;  // Its offset in .debug_info.
};

struct Member {
  std::string_view name;  // Empty for a base class, or an anonymous struct or union.
  const Type* type = nullptr;
  std::uint64_t bit_offset = 0;
  std::uint32_t bit_size = 0;  // Only of a bit field.
  bool is_base = false;
  Location location;                          // In place of the offset, for a virtual base.
  std::optional<std::uint64_t> discriminant;  // Of a variant, unless it is the default.
};

struct Layout {
  std::vector<Member> members;
  std::vector<const Type*> template_arguments;
  // Of a Rust enum. One with a single variant has no discriminant.
  std::optional<Member> discriminant;
  std::vector<Member> variants;
};

struct Block;

struct Variable {
  // Null where the compiler has optimised it out.
  const Location* location_at(std::uint32_t offset) const;

  std::string name;
  const Type* type = nullptr;
  const Block* block = nullptr;  // Null for a global.
  bool is_parameter = false;
  bool is_damaged = false;  // Its location cannot be read.
  std::uint32_t line = 0;   // Of its declaration.
  std::vector<std::pair<wasm::ByteRange, Location>> locations;
};

// A function, a call that was inlined into one, or a lexical block.
struct Block {
  enum class Kind : std::uint8_t { kFunction, kInlined, kLexical };

  bool contains(std::uint32_t offset) const;
  // The function or inlined call that this is, or is a block of.
  const Block& routine() const { return kind == Kind::kLexical ? parent->routine() : *this; }
  const Block& function() const { return parent != nullptr ? parent->function() : *this; }

  Kind kind = Kind::kFunction;
  std::string name;  // With its namespaces.
  bool is_rust = false;
  std::vector<wasm::ByteRange> ranges;
  const Block* parent = nullptr;
  std::vector<const Block*> children;
  Location frame_base;  // Of a function.
  // Of an inlined call.
  std::string call_file;
  std::uint32_t call_line = 0;
  std::uint32_t call_column = 0;
  std::uint64_t entry = 0;
};

// It holds from its offset to the next row's, or to the end of the function.
struct LineRow {
  std::uint32_t offset = 0;
  std::uint32_t file = 0;
  std::uint32_t line = 0;  // 0 for code that has no source.
  std::uint32_t column = 0;
  bool is_statement = true;
  bool ends_prologue = false;
};

struct UnitLines {
  std::vector<std::string> files;
  std::vector<LineRow> rows;
};

}  // namespace borescope::dwarf
