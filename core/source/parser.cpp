#include <tree_sitter/api.h>

#include <map>
#include <memory>

#include "core/source/tree.h"

extern "C" const TSLanguage* tree_sitter_javascript();

namespace borescope::source {
namespace {

// It bounds the recursion of everything that walks a tree.
constexpr int kMaxDepth = 300;

enum class Treatment : std::uint8_t { kKeep, kDrop, kUnwrap, kMark, kAsync };

struct Symbol {
  Treatment treatment = Treatment::kKeep;
  Kind kind = Kind::kOther;
};

Symbol named_symbol(std::string_view name) {
  using enum Kind;
  // clang-format off
  static const std::map<std::string_view, Kind> kKinds = {
      {"program", kProgram}, {"function_declaration", kFunction}, {"function_expression", kFunction},
      {"generator_function", kFunction}, {"generator_function_declaration", kFunction},
      {"arrow_function", kFunction}, {"method_definition", kMethod}, {"class", kClass},
      {"class_declaration", kClass}, {"class_body", kClassBody}, {"class_heritage", kHeritage},
      {"field_definition", kFieldDefinition}, {"formal_parameters", kParameters},
      {"statement_block", kBlock}, {"expression_statement", kStatement},
      {"variable_declaration", kVar}, {"lexical_declaration", kLet},
      {"variable_declarator", kDeclarator}, {"if_statement", kIf}, {"for_statement", kFor},
      {"for_in_statement", kForIn}, {"while_statement", kWhile}, {"do_statement", kDo},
      {"switch_statement", kSwitch}, {"switch_body", kSwitchBody}, {"switch_case", kCase},
      {"switch_default", kCase}, {"try_statement", kTry}, {"catch_clause", kCatch},
      {"finally_clause", kFinally}, {"return_statement", kReturn}, {"throw_statement", kThrow},
      {"break_statement", kBreak}, {"continue_statement", kContinue}, {"labeled_statement", kLabel},
      {"call_expression", kCall}, {"new_expression", kNew}, {"arguments", kArguments},
      {"member_expression", kMember}, {"subscript_expression", kSubscript},
      {"assignment_expression", kAssignment}, {"augmented_assignment_expression", kAssignment},
      {"update_expression", kUpdate}, {"await_expression", kAwait}, {"yield_expression", kYield},
      {"binary_expression", kBinary}, {"unary_expression", kUnary}, {"ternary_expression", kTernary},
      {"sequence_expression", kSequence}, {"spread_element", kSpread}, {"object", kObject},
      {"array", kArray}, {"pair", kPair}, {"shorthand_property_identifier", kShorthand},
      {"computed_property_name", kComputedName}, {"object_pattern", kObjectPattern},
      {"array_pattern", kArrayPattern}, {"pair_pattern", kPairPattern},
      {"shorthand_property_identifier_pattern", kShorthandPattern},
      {"assignment_pattern", kDefaultPattern}, {"object_assignment_pattern", kDefaultPattern},
      {"rest_pattern", kRestPattern}, {"identifier", kName}, {"property_identifier", kProperty},
      {"private_property_identifier", kProperty}, {"this", kThis}, {"super", kSuper},
      {"string", kString}, {"number", kLiteral}, {"true", kLiteral}, {"false", kLiteral},
      {"null", kLiteral}, {"undefined", kLiteral}, {"import_statement", kImport},
      {"import_clause", kImportClause}, {"import_specifier", kImportName},
      {"namespace_import", kImportAll}, {"export_statement", kExport},
      {"export_specifier", kExportName}};
  // clang-format on
  if (name == "parenthesized_expression" || name == "else_clause") return {Treatment::kUnwrap};
  if (name.ends_with("comment") || name == "empty_statement" || name == "string_fragment" ||
      name == "escape_sequence" || name == "optional_chain") {
    return {Treatment::kDrop};
  }
  const auto kind = kKinds.find(name);
  return {Treatment::kKeep, kind == kKinds.end() ? kOther : kind->second};
}

Symbol token_symbol(std::string_view text) {
  if (text == "async" || text == "await") return {Treatment::kAsync};
  const bool marks = text == "get" || text == "set" || text == "=>" || text == "default";
  return {marks ? Treatment::kMark : Treatment::kDrop};
}

struct Grammar {
  Grammar() {
    const auto count = static_cast<TSSymbol>(ts_language_symbol_count(language));
    for (TSSymbol id = 0; id < count; ++id) {
      const std::string_view name = ts_language_symbol_name(language, id);
      const bool is_named = ts_language_symbol_type(language, id) == TSSymbolTypeRegular;
      symbols.push_back(is_named ? named_symbol(name) : token_symbol(name));
    }
    using enum Role;
    // clang-format off
    constexpr std::pair<std::string_view, Role> kRoles[] = {
        {"name", kName}, {"value", kValue}, {"key", kKey}, {"body", kBody},
        {"parameters", kParameters}, {"parameter", kParameters}, {"condition", kCondition},
        {"consequence", kThen}, {"alternative", kElse}, {"left", kLeft}, {"right", kRight},
        {"function", kCallee}, {"constructor", kCallee}, {"arguments", kArguments},
        {"object", kObject}, {"property", kProperty}, {"index", kIndex}, {"argument", kOperand},
        {"alias", kAlias}, {"source", kSource}, {"label", kLabel}};
    // clang-format on
    roles.resize(ts_language_field_count(language) + 1);
    for (const auto& [name, role] : kRoles) roles[field(name)] = role;
    roles[0] = kNone;
  }

  TSFieldId field(std::string_view name) const {
    return ts_language_field_id_for_name(language, name.data(), name.size());
  }

  const TSLanguage* language = tree_sitter_javascript();
  TSFieldId operator_field = field("operator");
  TSFieldId keyword_field = field("kind");
  std::vector<Symbol> symbols;
  std::vector<Role> roles;
};

const Grammar& grammar() {
  static const Grammar instance;
  return instance;
}

}  // namespace

// Copies tree-sitter's tree into one that is quick to walk in every direction.
class TreeBuilder {
 public:
  TreeBuilder(Tree& tree, TSNode root)
      : entries_(tree.entries_), cursor_(ts_tree_cursor_new(root)) {
    add(0, Role::kNone, 0);
    ts_tree_cursor_delete(&cursor_);
  }

 private:
  void add(std::uint32_t parent, Role inherited, int depth) {
    const TSNode node = ts_tree_cursor_current_node(&cursor_);
    const TSFieldId field = ts_tree_cursor_current_field_id(&cursor_);
    const TSSymbol id = ts_node_symbol(node);
    const Symbol symbol = id < grammar().symbols.size() ? grammar().symbols[id] : Symbol();
    const Role role = field == 0 ? inherited : grammar().roles[field];
    const std::uint32_t start = ts_node_start_byte(node);
    const std::uint32_t end = ts_node_end_byte(node);
    const auto index = static_cast<std::uint32_t>(entries_.size());
    if (symbol.treatment == Treatment::kKeep || depth == 0) {
      entries_.push_back(
          {.start = start, .end = end, .parent = parent, .kind = symbol.kind, .role = role});
      add_children(index, Role::kNone, depth);
      entries_[index].after = static_cast<std::uint32_t>(entries_.size());
    } else if (symbol.treatment == Treatment::kUnwrap) {
      add_children(parent, role, depth);
    } else if (symbol.treatment == Treatment::kAsync) {
      entries_[parent].is_async = true;
    } else if (symbol.treatment == Treatment::kMark || field == grammar().operator_field ||
               field == grammar().keyword_field) {
      // Of `for (const a of b)`, the keyword that declares is what matters.
      if (entries_[parent].mark_size != 0) return;
      entries_[parent].mark = start;
      entries_[parent].mark_size = static_cast<std::uint8_t>(end - start);
    }
  }

  void add_children(std::uint32_t parent, Role inherited, int depth) {
    if (depth == kMaxDepth || !ts_tree_cursor_goto_first_child(&cursor_)) return;
    do {
      add(parent, inherited, depth + 1);
    } while (ts_tree_cursor_goto_next_sibling(&cursor_));
    ts_tree_cursor_goto_parent(&cursor_);
  }

  std::vector<Tree::Entry>& entries_;
  TSTreeCursor cursor_;
};

Tree::Tree(std::string_view text) : text_(text) {
  const std::unique_ptr<TSParser, void (*)(TSParser*)> parser(ts_parser_new(), ts_parser_delete);
  if (text.empty() || !ts_parser_set_language(parser.get(), grammar().language)) return;
  const std::unique_ptr<TSTree, void (*)(TSTree*)> parsed(
      ts_parser_parse_string(parser.get(), nullptr, text.data(), text.size()), ts_tree_delete);
  if (!parsed) return;
  const TreeBuilder builder(*this, ts_tree_root_node(parsed.get()));
  bind_names();
}

}  // namespace borescope::source
