#include <unordered_map>

#include "core/source/tree.h"

namespace borescope::source {

// Ties each name to its declaration. `with` and `eval` are ignored.
class NameBinder {
 public:
  explicit NameBinder(Tree& tree) : tree_(tree) {
    for (const Node node : tree.root().all()) declare_names_of(node);
    for (const Node node : tree.root().all()) {
      if (node.is(Kind::kName, Kind::kShorthand, Kind::kShorthandPattern)) bind(node);
    }
  }

 private:
  static Node block_of(Node node) {
    Node scope = node.parent();
    while (scope.parent() && !scope.is(Kind::kBlock, Kind::kFor, Kind::kSwitchBody)) {
      scope = scope.parent();
    }
    return scope;
  }

  void declare_names_of(Node node) {
    const Node parent = node.parent();
    if (node.is_function() || node.is(Kind::kCatch)) declare(node[Role::kParameters], node);
    if (node.is(Kind::kFunction, Kind::kClass)) {
      const bool is_statement = parent.is(Kind::kProgram, Kind::kBlock, Kind::kExport, Kind::kCase);
      declare(node[Role::kName], is_statement ? block_of(node) : node);
    } else if (node.is(Kind::kDeclarator)) {
      declare(node[Role::kName], parent.is(Kind::kVar) ? node.function() : block_of(node));
    } else if (node.is(Kind::kForIn) && node.mark() != "of" && node.mark() != "in") {
      declare(node[Role::kLeft], node.mark() == "var" ? node.function() : node);
    } else if (node.is(Kind::kImportClause, Kind::kImportAll, Kind::kImportName)) {
      declare(node[Role::kAlias] ? node[Role::kAlias] : node.first(), tree_.root());
    }
  }

  void declare(Node pattern, Node scope) {
    if (pattern.is(Kind::kName, Kind::kShorthandPattern)) {
      scopes_[scope.index()].try_emplace(pattern.text(), pattern.index());
    } else if (pattern.is(Kind::kDefaultPattern, Kind::kRestPattern)) {
      declare(pattern.first(), scope);
    } else if (pattern.is(Kind::kPairPattern)) {
      declare(pattern[Role::kValue], scope);
    } else if (pattern.is(Kind::kParameters, Kind::kObjectPattern, Kind::kArrayPattern)) {
      for (const Node part : pattern.children()) declare(part, scope);
    }
  }

  void bind(Node name) {
    for (Node scope = name.parent(); scope; scope = scope.parent()) {
      const auto names = scopes_.find(scope.index());
      if (names == scopes_.end()) continue;
      const auto found = names->second.find(name.text());
      if (found == names->second.end()) continue;
      Tree::Entry& entry = tree_.entries_[name.index()];
      entry.declaration = found->second;
      if (found->second != name.index()) {
        entry.next_reference =
            std::exchange(tree_.entries_[found->second].next_reference, name.index());
      }
      return;
    }
  }

  Tree& tree_;
  std::unordered_map<std::uint32_t, std::unordered_map<std::string_view, std::uint32_t>> scopes_;
};

void Tree::bind_names() {
  const NameBinder binder(*this);
}

}  // namespace borescope::source
