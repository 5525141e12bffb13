#include "core/source/tree.h"

#include <algorithm>

namespace borescope::source {

Kind Node::kind() const {
  return tree_ ? tree_->entries_[index_].kind : Kind::kOther;
}

Role Node::role() const {
  return tree_ ? tree_->entries_[index_].role : Role::kNone;
}

bool Node::is_async() const {
  return tree_ && tree_->entries_[index_].is_async;
}

std::string_view Node::mark() const {
  if (!tree_) return {};
  return tree_->text_.substr(tree_->entries_[index_].mark, tree_->entries_[index_].mark_size);
}

std::uint32_t Node::start() const {
  return tree_ ? tree_->entries_[index_].start : 0;
}

std::uint32_t Node::end() const {
  return tree_ ? tree_->entries_[index_].end : 0;
}

std::uint32_t Node::after() const {
  return tree_ ? tree_->entries_[index_].after : 0;
}

std::string_view Node::text() const {
  return tree_ ? tree_->text_.substr(start(), end() - start()) : std::string_view();
}

Node Node::parent() const {
  return tree_ && index_ != 0 ? Node(tree_, tree_->entries_[index_].parent) : Node();
}

Node Node::first() const {
  return index_ + 1 < after() ? Node(tree_, index_ + 1) : Node();
}

Node Node::last() const {
  if (!first()) return {};
  Node inner(tree_, after() - 1);
  while (inner.parent() != *this) inner = inner.parent();
  return inner;
}

Node Node::next() const {
  return after() < parent().after() ? Node(tree_, after()) : Node();
}

Node Node::operator[](Role role) const {
  Node child = first();
  while (child && child.role() != role) child = child.next();
  return child;
}

std::vector<Node> Node::children() const {
  std::vector<Node> nodes;
  for (Node child = first(); child; child = child.next()) nodes.push_back(child);
  return nodes;
}

std::vector<Node> Node::own() const {
  std::vector<Node> nodes;
  for (std::uint32_t at = index_; at < after();) {
    const Node node = nodes.emplace_back(tree_, at);
    at = node.is_function() && at != index_ ? node.after() : at + 1;
  }
  return nodes;
}

bool Node::contains(Node other) const {
  return tree_ && tree_ == other.tree_ && other.index_ >= index_ && other.index_ < after();
}

Node Node::function() const {
  Node outer = parent();
  while (outer.parent() && !outer.is_function()) outer = outer.parent();
  return outer;
}

Node Node::declaration() const {
  const std::uint32_t found = tree_ ? tree_->entries_[index_].declaration : Tree::kNone;
  return found == Tree::kNone ? Node() : Node(tree_, found);
}

std::vector<Node> Node::references() const {
  std::vector<Node> nodes;
  if (!tree_) return nodes;
  for (std::uint32_t at = index_; (at = tree_->entries_[at].next_reference) != Tree::kNone;) {
    nodes.emplace_back(tree_, at);
  }
  std::ranges::reverse(nodes);
  return nodes;
}

Node Tree::at(std::size_t offset) const {
  const auto later = std::ranges::upper_bound(entries_, offset, {}, &Entry::start);
  if (later == entries_.begin()) return root();
  Node node(this, static_cast<std::uint32_t>(later - entries_.begin() - 1));
  while (node.parent() && node.end() <= offset) node = node.parent();
  return node;
}

}  // namespace borescope::source
