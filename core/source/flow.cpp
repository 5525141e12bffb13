#include "core/source/flow.h"

#include <set>
#include <unordered_set>

#include "core/source/names.h"

namespace borescope::source {
namespace {

template <typename Lists, typename Key>
std::span<const Node> list_in(const Lists& lists, const Key& key) {
  const auto found = lists.find(key);
  return found == lists.end() ? std::span<const Node>() : found->second;
}

}  // namespace

std::string_view key_of(Node node) {
  if (!node.is(Kind::kSubscript, Kind::kComputedName)) return word_of(node);
  const Node index = node.is(Kind::kSubscript) ? node[Role::kIndex] : node.first();
  // A module's constant, or one of Symbol's, is a symbol that serves as a name.
  const bool is_constant = index.is(Kind::kString) ||
                           index.declaration().function().is(Kind::kProgram) ||
                           word_of(index[Role::kObject]) == "Symbol";
  return is_constant ? word_of(index) : std::string_view();
}

bool adds_listener(Node call) {
  const std::string_view method = called_word(call);
  const bool is_adder = method == "on" || method == "once" || method == "addEventListener" ||
                        method == "addListener" || method.starts_with("prepend");
  return is_adder && receiver_of(call) && argument_of(call, 1);
}

Node Flow::node_of(Cell cell) const {
  if (cell >= first_property_) return {};
  const auto& [base, tree] = *std::prev(trees_.upper_bound(cell));
  return {tree, cell - base};
}

Flow::Cell Flow::place_of(Node reference) const {
  if (reference.is(Kind::kName, Kind::kShorthand, Kind::kShorthandPattern)) {
    return cell(reference.declaration());
  }
  if (!reference.is(Kind::kMember, Kind::kSubscript)) return kNoCell;
  const std::string_view key = key_of(reference);
  if (key.empty() || key == "length" || key == "size") {
    const Cell collection = place_of(reference[Role::kObject]);
    if (collection != kNoCell || key.empty()) return collection;
  }
  const auto found = properties_.find(key);
  return found == properties_.end() ? kNoCell : found->second;
}

std::vector<Flow::Arrival> Flow::arrivals(Node source, std::span<const std::string> known) const {
  constexpr std::size_t kMaxCells = 3000;
  std::vector<Arrival> found;
  if (!covers(source)) return found;
  std::unordered_set<Cell> sure;
  for (const std::string& name : known) {
    if (properties_.contains(name)) sure.insert(properties_.at(name));
  }
  std::unordered_set<Cell> seen;
  for (std::set<std::pair<double, Cell>> queue{{0, cell(source)}};
       !queue.empty() && seen.size() < kMaxCells;) {
    const auto [doubt, at] = queue.extract(queue.begin()).value();
    if (!seen.insert(at).second) continue;
    const Node node = node_of(at);
    if (node) found.push_back({node, doubt});
    for (std::uint32_t edge = first_edge_[at]; edge != kNoCell; edge = edges_[edge].next) {
      const Cell to = edges_[edge].to;
      const bool is_a_step = (to >= first_property_ && !sure.contains(to)) ||
                             (node.parent().is(Kind::kArguments) && node_of(to).declaration()) ||
                             node.is(Kind::kBlock);
      queue.emplace(doubt + (is_a_step ? 0.3 : 0), to);
    }
  }
  return found;
}

std::span<const Node> Flow::callees(Node call) const {
  return list_in(callees_, covers(call) ? cell(call) : kNoCell);
}

std::span<const Node> Flow::functions_in(Node expression) const {
  return list_in(functions_, covers(expression) ? cell(expression) : kNoCell);
}

std::span<const Node> Flow::callers(Node function) const {
  return list_in(callers_, covers(function) ? cell(function) : kNoCell);
}

std::span<const Node> Flow::writers(Node reference) const {
  return list_in(writers_, covers(reference) ? place_of(reference) : kNoCell);
}

std::span<const Node> Flow::emits(std::string_view event) const {
  return list_in(emits_, event);
}

std::span<const Node> Flow::getters(Node member) const {
  return member.is(Kind::kMember) ? list_in(getters_, key_of(member)) : std::span<const Node>();
}

std::span<const Node> Flow::readers(Node getter) const {
  const auto property = properties_.find(key_of(getter[Role::kName]));
  return list_in(readers_, property == properties_.end() ? kNoCell : property->second);
}

}  // namespace borescope::source
