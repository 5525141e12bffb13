#pragma once

// Where values go in the code that ran, and so who calls what. Properties of one name count as one,
// and a collection stands for what is in it. So the answers err towards too many.

#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "core/source/counts.h"

namespace borescope::source {

class Flow {
 public:
  struct Unit {
    std::string_view file;
    const Tree* tree;
    const Counts* counts;
  };
  struct Arrival {
    Node node;
    double doubt;  // Each step through a property or a call may be a false one.
  };

  explicit Flow(std::vector<Unit> units);

  std::span<const Unit> units() const { return units_; }
  bool covers(Node node) const { return bases_.contains(node.tree()); }
  std::uint64_t runs(Node node) const { return covers(node) ? counts_of(node).runs(node) : 0; }
  std::uint64_t calls(Node function) const {
    return covers(function) ? counts_of(function).calls(function) : 0;
  }
  const Counts& counts_of(Node node) const { return *units_[bases_.at(node.tree()).unit].counts; }
  std::string_view file_of(Node node) const { return units_[bases_.at(node.tree()).unit].file; }

  // The expressions and parameters that may hold the value of `source`, the nearest first. Code
  // that never ran passes nothing on to other functions. `known` names properties that it did go
  // through.
  std::vector<Arrival> arrivals(Node source, std::span<const std::string> known = {}) const;
  // The functions that a call may have reached, among those that ran.
  std::span<const Node> callees(Node call) const;
  // Whether things were put into what `reference` names.
  bool is_collection(Node reference) const { return collections_.contains(place_of(reference)); }
  std::span<const Node> functions_in(Node expression) const;
  std::span<const Node> callers(Node function) const;
  // The assignments to the variable or property that `reference` reads, and the calls that change
  // it as a collection, whether they ran or not.
  std::span<const Node> writers(Node reference) const;
  // The calls that may emit an event, whether they ran or not.
  std::span<const Node> emits(std::string_view event) const;
  // The getters that a member may call, and the other way round.
  std::span<const Node> getters(Node member) const;
  std::span<const Node> readers(Node getter) const;

 private:
  friend class FlowBuilder;
  using Cell = std::uint32_t;
  static constexpr Cell kNoCell = UINT32_MAX;

  struct Base {
    std::size_t unit;
    Cell cell;
  };
  struct Edge {
    Cell to;
    std::uint32_t next;
  };

  Cell cell(Node node) const { return node ? bases_.at(node.tree()).cell + node.index() : kNoCell; }
  Node node_of(Cell cell) const;
  // The variable or property that an expression names.
  Cell place_of(Node reference) const;

  std::vector<Unit> units_;
  std::unordered_map<const Tree*, Base> bases_;
  std::map<Cell, const Tree*> trees_;
  Cell first_property_ = 0;
  std::unordered_map<std::string_view, Cell> properties_;
  std::unordered_set<Cell> collections_;
  std::vector<std::uint32_t> first_edge_;
  std::vector<Edge> edges_;
  std::unordered_map<Cell, std::vector<Node>> functions_, callees_, callers_, writers_, readers_;
  std::unordered_map<std::string_view, std::vector<Node>> emits_, getters_;
};

// The name under which a member, a subscript with a constant key or a key keeps its value.
std::string_view key_of(Node node);
// Whether a call has the form `emitter.on(event, listener)`.
bool adds_listener(Node call);

}  // namespace borescope::source
