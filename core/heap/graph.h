#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace borescope::heap {

// Each graph defines what these stand for. Only their addresses are used.
struct Node;
struct Edge;

// V8's own numbers, which are the same in its API and in the text of a snapshot.
enum class NodeKind : std::uint8_t {
  kHidden = 0,
  kArray = 1,
  kObject = 3,
  kCode = 4,
  kClosure = 5,
  kNative = 8,
  kSynthetic = 9,
};
enum class EdgeKind : std::uint8_t {
  kVariable,
  kElement,
  kProperty,
  kInternal,
  kHidden,
  kShortcut,
  kWeak,
};

// A heap snapshot, whether V8 still holds it or an inspector has sent it.
class Graph {
 public:
  // The first node is the root.
  virtual int node_count() const = 0;
  virtual const Node* node(int index) const = 0;
  virtual std::uint32_t id(const Node* node) const = 0;
  virtual NodeKind kind(const Node* node) const = 0;
  virtual std::string name(const Node* node) const = 0;

  virtual int edge_count(const Node* node) const = 0;
  virtual const Edge* edge(const Node* node, int index) const = 0;
  virtual EdgeKind kind(const Edge* edge) const = 0;
  virtual std::string name(const Edge* edge) const = 0;  // Or its index, in digits.
  virtual const Node* from(const Edge* edge) const = 0;
  virtual const Node* to(const Edge* edge) const = 0;

  // What a property or a field of V8's holds. Null if there is none, or no `node`.
  const Node* child(const Node* node, std::string_view key) const {
    for (int index = 0, count = node ? edge_count(node) : 0; index < count; ++index) {
      const Edge* each = edge(node, index);
      const bool named = kind(each) == EdgeKind::kInternal || kind(each) == EdgeKind::kProperty;
      if (named && name(each) == key) return to(each);
    }
    return nullptr;
  }

  // A function that V8 or its host made, and that has no source.
  bool is_builtin(const Node* closure) const {
    const Node* shared = child(closure, "shared");
    return shared && !child(shared, "script") && !child(shared, "script_or_debug_info");
  }

  // V8 names the code of each builtin, as in "(PromiseThenFinally builtin code)".
  bool runs_builtin(const Node* closure, std::string_view part_of_name) const {
    const Node* code = child(closure, "code");
    if (!code) code = child(child(closure, "shared"), "code");
    return code && name(code).find(part_of_name) != std::string::npos;
  }

  // Every function of a module can reach these.
  bool is_module_variable(const Edge* edge) const {
    if (kind(edge) != EdgeKind::kVariable) return false;
    const Node* outer = child(from(edge), "previous");
    return outer && name(outer).starts_with("system / NativeContext");
  }

 protected:
  ~Graph() = default;
};

}  // namespace borescope::heap
