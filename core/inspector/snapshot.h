#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/heap/graph.h"

namespace borescope::inspector {

// A place in a script, counted from 0.
struct Position {
  auto operator<=>(const Position&) const = default;

  int script = 0;
  int line = 0;
  int column = 0;
};

// A heap snapshot as the inspector sends it. It takes about as much memory as its text.
class Snapshot final : public heap::Graph {
 public:
  struct Object;
  struct Reference {
    const Object* from;
    const Object* to;
    std::uint32_t key;  // An index for an element or a hidden field, and otherwise a string's.
    heap::EdgeKind kind;
  };
  struct Object {
    operator const heap::Node*() const { return reinterpret_cast<const heap::Node*>(this); }

    std::span<const Reference> references;
    std::string_view name;
    std::uint32_t id;
    heap::NodeKind kind;
  };

  // Throws Failure.
  explicit Snapshot(std::string_view json);
  Snapshot(const Snapshot&) = delete;

  static const Object* object(const heap::Node* node) {
    return reinterpret_cast<const Object*>(node);
  }
  const std::vector<Object>& objects() const { return objects_; }
  // Empty for an element or a hidden field.
  std::string_view key(const Reference& reference) const;
  // As child(), but faster.
  const Object* field(const Object* of, std::string_view name) const;
  // Where a function, or the function of a generator, begins.
  std::optional<Position> start_of(const Object& function) const;

  int node_count() const override { return static_cast<int>(objects_.size()); }
  const heap::Node* node(int index) const override { return objects_[index]; }
  std::uint32_t id(const heap::Node* node) const override { return object(node)->id; }
  heap::NodeKind kind(const heap::Node* node) const override { return object(node)->kind; }
  std::string name(const heap::Node* node) const override;
  int edge_count(const heap::Node* node) const override;
  const heap::Edge* edge(const heap::Node* node, int index) const override;
  heap::EdgeKind kind(const heap::Edge* edge) const override { return reference(edge).kind; }
  std::string name(const heap::Edge* edge) const override;
  const heap::Node* from(const heap::Edge* edge) const override { return *reference(edge).from; }
  const heap::Node* to(const heap::Edge* edge) const override { return *reference(edge).to; }

  static const heap::Edge* as_edge(const Reference& reference) {
    return reinterpret_cast<const heap::Edge*>(&reference);
  }

 private:
  static const Reference& reference(const heap::Edge* edge) {
    return *reinterpret_cast<const Reference*>(edge);
  }

  std::vector<std::string> strings_;
  std::vector<Object> objects_;
  std::vector<Reference> references_;
  std::unordered_map<const Object*, Position> starts_;
};

}  // namespace borescope::inspector
