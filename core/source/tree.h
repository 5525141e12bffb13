#pragma once

// JavaScript source as a tree, with each name tied to its declaration. Offsets are in bytes.

#include <compare>
#include <cstdint>
#include <ranges>
#include <string_view>
#include <vector>

namespace borescope::source {

// The grammar's kinds, with those that mean the same to us taken together.
// clang-format off
enum class Kind : std::uint8_t {
  kOther, kProgram, kFunction, kMethod, kClass, kClassBody, kHeritage, kFieldDefinition, kParameters,
  kBlock, kStatement, kVar, kLet, kDeclarator, kIf, kFor, kForIn, kWhile, kDo, kSwitch, kSwitchBody,
  kCase, kTry, kCatch, kFinally, kReturn, kThrow, kBreak, kContinue, kLabel,
  kCall, kNew, kArguments, kMember, kSubscript, kAssignment, kUpdate, kAwait, kYield, kBinary,
  kUnary, kTernary, kSequence, kSpread, kObject, kArray, kPair, kShorthand, kComputedName,
  kObjectPattern, kArrayPattern, kPairPattern, kShorthandPattern, kDefaultPattern, kRestPattern,
  kName, kProperty, kThis, kSuper, kString, kLiteral,
  kImport, kImportClause, kImportName, kImportAll, kExport, kExportName
};

// A node's part in its parent.
enum class Role : std::uint8_t {
  kNone, kName, kValue, kKey, kBody, kParameters, kCondition, kThen, kElse, kLeft, kRight,
  kCallee, kArguments, kObject, kProperty, kIndex, kOperand, kAlias, kSource, kLabel
};
// clang-format on

class Tree;

// A null node has no kind, no text and no relatives, so questions can be chained.
class Node {
 public:
  Node() = default;
  Node(const Tree* tree, std::uint32_t index) : tree_(tree), index_(index) {}

  explicit operator bool() const { return tree_ != nullptr; }
  auto operator<=>(const Node&) const = default;

  const Tree* tree() const { return tree_; }
  std::uint32_t index() const { return index_; }
  Kind kind() const;
  Role role() const;
  template <typename... Kinds>
  bool is(Kinds... kinds) const {
    return ((kind() == kinds) || ...);
  }
  bool is_function() const { return is(Kind::kFunction, Kind::kMethod); }
  bool is_call() const { return is(Kind::kCall, Kind::kNew); }
  bool is_loop() const { return is(Kind::kFor, Kind::kForIn, Kind::kWhile, Kind::kDo); }
  // Of a function, or of `for await`.
  bool is_async() const;
  // An operator, or `get`, `set` or `=>`.
  std::string_view mark() const;
  std::uint32_t start() const;
  std::uint32_t end() const;
  std::string_view text() const;

  Node parent() const;
  Node first() const;
  Node last() const;
  Node next() const;
  Node operator[](Role role) const;
  std::vector<Node> children() const;
  // Itself and all that is in it, in the order of the source.
  auto all() const {
    return std::views::iota(index_, after()) |
           std::views::transform([tree = tree_](std::uint32_t at) { return Node(tree, at); });
  }
  // Likewise, but for the insides of functions.
  std::vector<Node> own() const;
  bool contains(Node other) const;
  // The function or program whose own code this is.
  Node function() const;

  // Of a name: the name that declares it. Null for a global.
  Node declaration() const;
  // Of a declaration: the other names that mean it.
  std::vector<Node> references() const;

 private:
  std::uint32_t after() const;

  const Tree* tree_ = nullptr;
  std::uint32_t index_ = 0;
};

class Tree {
 public:
  // `text` must outlive the tree. What cannot be parsed, or lies very deep, is left out.
  explicit Tree(std::string_view text);
  Tree(const Tree&) = delete;

  Node root() const { return entries_.empty() ? Node() : Node(this, 0); }
  std::uint32_t size() const { return static_cast<std::uint32_t>(entries_.size()); }
  // The innermost node that covers an offset.
  Node at(std::size_t offset) const;

 private:
  friend class Node;
  friend class TreeBuilder;
  friend class NameBinder;

  static constexpr std::uint32_t kNone = UINT32_MAX;

  struct Entry {
    std::uint32_t start;
    std::uint32_t end;
    std::uint32_t parent;
    std::uint32_t after = 0;  // The first entry that is not inside this one.
    std::uint32_t declaration = kNone;
    std::uint32_t next_reference = kNone;
    std::uint32_t mark = 0;
    std::uint8_t mark_size = 0;
    Kind kind;
    Role role;
    bool is_async = false;
  };

  void bind_names();

  std::string_view text_;
  std::vector<Entry> entries_;  // Each comes before what is inside it.
};

}  // namespace borescope::source
