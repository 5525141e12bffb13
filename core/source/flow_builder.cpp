#include <algorithm>
#include <filesystem>

#include "core/source/conventions.h"
#include "core/source/flow.h"
#include "core/source/names.h"

namespace borescope::source {
namespace {

// Past this many, a cell says nothing about which function it holds.
constexpr std::size_t kMaxFunctionsInACell = 48;

// The calls that make the runtime's own streams and ports emit. A stream's methods count as events.
constexpr std::pair<std::string_view, std::string_view> kEventsOfTheRuntime[] = {
    {"postMessage", "message"}, {"end", "end"},      {"end", "finish"},
    {"end", "_final"},          {"end", "_flush"},   {"write", "data"},
    {"write", "line"},          {"write", "_write"}, {"write", "_transform"}};

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, word);
}

// The methods of the language's own collections.
bool puts_in(std::string_view method) {
  return is_among(method, {"push", "unshift", "add", "set", "splice"});
}

bool takes_out(std::string_view method) {
  return is_among(method, {"shift", "pop", "splice", "delete", "clear"});
}

bool changes_a_queue(std::string_view method) {
  return is_among(method, {"enqueue", "dequeue", "insert", "remove", "append"});
}

bool yields_items(std::string_view method) {
  return is_among(method, {"shift", "pop", "splice", "get", "at", "slice", "values", "entries",
                           "find", "filter", "concat", "reverse", "sort", "deref"});
}

bool visits_items(std::string_view method) {
  return is_among(method, {"forEach", "map", "filter", "find", "some", "every", "flatMap"});
}

std::string stem_of(std::string_view file) {
  const std::filesystem::path path(file);
  return (path.stem() == "index" ? path.parent_path().filename() : path.stem()).string();
}

}  // namespace

class FlowBuilder {
 public:
  using Cell = Flow::Cell;

  explicit FlowBuilder(Flow& flow) : flow_(flow) {
    for (const Flow::Unit& unit : flow.units_) {
      exports_[unit.tree] = new_cell();
      by_stem_.emplace(stem_of(unit.file), unit.tree);
      if (const std::string_view package = package_of(unit.file); !package.empty())
        by_stem_.emplace(package.substr(package.rfind('/') + 1), unit.tree);
    }
    for (const Flow::Unit& unit : flow.units_) {
      for (const Node node : unit.tree->root().all()) add(node, *unit.counts);
    }
    while (!news_.empty()) {
      const auto [at, function] = news_.back();
      news_.pop_back();
      pass_on(at, function);
    }
  }

 private:
  Cell cell(Node node) const { return flow_.cell(node); }

  Cell new_cell() {
    flow_.first_edge_.push_back(Flow::kNoCell);
    return static_cast<Cell>(flow_.first_edge_.size() - 1);
  }

  Cell property(std::string_view key) {
    if (key.empty()) return Flow::kNoCell;
    auto [entry, is_new] = flow_.properties_.try_emplace(key);
    return is_new ? entry->second = new_cell() : entry->second;
  }

  Cell place(Node reference) {
    if (reference.is(Kind::kMember, Kind::kSubscript)) {
      if (reference.text() == "module.exports") return exports_[reference.tree()];
      property(key_of(reference));
      if (reference[Role::kObject].is(Kind::kMember)) property(key_of(reference[Role::kObject]));
    }
    return flow_.place_of(reference);
  }

  void link(Cell from, Cell to) {
    if (from == Flow::kNoCell || to == Flow::kNoCell || from == to) return;
    flow_.edges_.push_back({to, flow_.first_edge_[from]});
    flow_.first_edge_[from] = static_cast<std::uint32_t>(flow_.edges_.size() - 1);
    const auto held = flow_.functions_.find(from);
    if (held == flow_.functions_.end()) return;
    for (const Node function : std::vector(held->second)) hold(to, function);
  }

  void hold(Cell at, Node function) {
    std::vector<Node>& held = flow_.functions_[at];
    if (held.size() == kMaxFunctionsInACell || std::ranges::contains(held, function)) return;
    held.push_back(function);
    news_.emplace_back(at, function);
  }

  void pass_on(Cell at, Node function) {
    for (auto edge = flow_.first_edge_[at]; edge != Flow::kNoCell; edge = flow_.edges_[edge].next) {
      hold(flow_.edges_[edge].to, function);
    }
    for (auto [call, last] = calls_through_.equal_range(at); call != last; ++call) {
      connect(call->second, function);
    }
  }

  void connect(Node call, Node function) {
    const std::string_view method = called_word(call);
    const std::vector<Node> parameters = parameters_of(function);
    if (method != "bind") {
      flow_.callees_[cell(call)].push_back(function);
      flow_.callers_[cell(function)].push_back(call);
      link(cell(function[Role::kBody]), cell(call));
    }
    // A listener is followed by the name of its event, which is more exact.
    if (adds_listener(call)) return;
    Node argument = argument_of(call, is_among(method, {"call", "apply", "bind"}) ? 1 : 0);
    for (const Node parameter : parameters) {
      for (Node rest = argument; parameter.is(Kind::kRestPattern) && rest; rest = rest.next()) {
        assign(parameter, cell(rest));
      }
      if (argument) assign(parameter, cell(argument));
      if (flow_.collections_.contains(cell(parameter))) put_into(argument, cell(parameter));
      if (method != "apply" && !argument.is(Kind::kSpread)) argument = argument.next();
    }
  }

  void assign(Node target, Cell value) {
    if (target.is(Kind::kDefaultPattern, Kind::kRestPattern)) {
      assign(target.first(), value);
    } else if (target.is(Kind::kArrayPattern)) {
      for (const Node part : target.children()) assign(part, value);
    } else {
      link(value, place(target));
    }
  }

  // What is put into a collection is also in whatever a variable took that collection from.
  void put_into(Node collection, Cell value) {
    link(value, place(collection));
    if (place(collection) != Flow::kNoCell) flow_.collections_.insert(place(collection));
    Node origin = collection.declaration().parent()[Role::kValue];
    if (origin.is(Kind::kBinary)) origin = origin.first();
    if (origin.is(Kind::kCall)) origin = receiver_of(origin);
    if (collection.is(Kind::kCall)) origin = receiver_of(collection);
    link(value, place(origin));
  }

  void note_write(Node target, Node writer) {
    if (const Cell written = place(target); written != Flow::kNoCell) {
      flow_.writers_[written].push_back(writer);
    }
  }

  void import_from(Node specifier, Cell into) {
    const std::string stem = stem_of(word_of(specifier));
    for (auto [unit, last] = by_stem_.equal_range(stem); unit != last; ++unit) {
      if (unit->second != specifier.tree()) link(exports_[unit->second], into);
    }
  }

  void add(Node node, const Counts& counts) {
    add_mention(node);
    if (node.is(Kind::kAssignment, Kind::kUpdate)) note_write(node.first(), node);
    if (node.is(Kind::kCall)) {
      const std::string_view method = called_word(node);
      if (puts_in(method) || takes_out(method) || changes_a_queue(method))
        note_write(receiver_of(node), node);
      if (method == "emit") {
        const Node event = argument_of(node, 0);
        for (const Node name : event.is(Kind::kTernary) ? event.children() : std::vector{event}) {
          flow_.emits_[word_of(name)].push_back(node);
        }
      }
      for (const auto& [cause, event] : kEventsOfTheRuntime) {
        if (method == cause && receiver_of(node)) flow_.emits_[event].push_back(node);
      }
      if (method == "push" && argument_of(node, 0).text() == "null")
        flow_.emits_["end"].push_back(node);
    }
    if (node.is(Kind::kName, Kind::kProperty, Kind::kLiteral)) return;
    if (counts.runs(node) == 0) return add_local_flow(node);
    if (node.is_function() && counts.calls(node) != 0) {
      hold(cell(node), node);
      if (node.mark() == "get") flow_.getters_[key_of(node[Role::kName])].push_back(node);
    }
    if (node.is_call()) add_call(node);
    add_definition(node);
    add_expression(node);
  }

  // Code that never ran has stored nothing, but shows what it would have done with a value.
  void add_local_flow(Node node) {
    if (node.is(Kind::kDeclarator, Kind::kShorthandPattern, Kind::kPairPattern, Kind::kForIn,
                Kind::kSequence, Kind::kTernary, Kind::kBinary)) {
      add_definition(node);
      add_expression(node);
    } else if (node.is(Kind::kCall) && receiver_of(node)) {
      add_taking_out(node);
    }
  }

  void add_taking_out(Node call) {
    const std::string_view method = called_word(call);
    const std::vector<Node> item = parameters_of(argument_of(call, 0));
    if (yields_items(method)) link(cell(receiver_of(call)), cell(call));
    if ((visits_items(method) || method == "then") && !item.empty())
      assign(item[0], cell(receiver_of(call)));
  }

  void add_mention(Node node) {
    const bool is_written = node.role() == Role::kLeft && node.parent().is(Kind::kAssignment);
    if (is_written) return;
    if (node.is(Kind::kName, Kind::kShorthand)) link(place(node), cell(node));
    if (!node.is(Kind::kMember, Kind::kSubscript)) return;
    const Node object = node[Role::kObject];
    const std::string_view key = key_of(node);
    const bool is_builtin = object.is(Kind::kName) && !object.declaration() &&
                            object.text() != "exports" && !object.text().starts_with("global");
    if (key.empty()) {
      link(cell(object), cell(node));
    } else if (!is_builtin) {
      link(property(key), cell(node));
      flow_.readers_[property(key)].push_back(node);
    }
  }

  void add_definition(Node node) {
    const Node name = node[Role::kName];
    switch (node.kind()) {
      case Kind::kFunction:
      case Kind::kClass:
        link(cell(node), place(name));
        if (node.parent().is(Kind::kExport)) link(cell(node), property(name.text()));
        if (node.parent().mark() == "default") link(cell(node), exports_[node.tree()]);
        return;
      case Kind::kHeritage:
        return link(cell(node.first()), cell(node.parent()));
      case Kind::kMethod:
        if (name.text() == "constructor") return link(cell(node), cell(node.parent().parent()));
        if (node.mark() == "set")
          return assign(node[Role::kParameters].first(), property(key_of(name)));
        return link(cell(node.mark() == "get" ? node[Role::kBody] : node), property(key_of(name)));
      case Kind::kPair:
      case Kind::kFieldDefinition:
        return link(cell(node[Role::kValue]), property(key_of(node.first())));
      case Kind::kShorthand:
        return link(cell(node), property(node.text()));
      case Kind::kShorthandPattern:
        return link(property(node.text()), place(node));
      case Kind::kPairPattern:
        return assign(node[Role::kValue], property(key_of(node.first())));
      case Kind::kDeclarator:
        if (node.parent().parent().is(Kind::kExport)) link(place(name), property(word_of(name)));
        return assign(name, cell(node[Role::kValue]));
      case Kind::kExportName:
        return link(cell(node.first()), word_of(node.last()) == "default"
                                            ? exports_[node.tree()]
                                            : property(word_of(node.last())));
      case Kind::kExport:
        return link(cell(node[Role::kValue]), exports_[node.tree()]);
      case Kind::kImportName:
        return link(property(word_of(node.first())), place(node.last()));
      case Kind::kImportClause:
        return import_from(node.parent()[Role::kSource], place(node.first()));
      default:
        return;
    }
  }

  void add_expression(Node node) {
    const std::string_view mark = node.mark();
    if (node.is(Kind::kAssignment)) {
      const Node target = node[Role::kLeft];
      link(cell(node[Role::kRight]), cell(node));
      if (target.is(Kind::kSubscript) && key_of(target).empty()) {
        put_into(target[Role::kObject], cell(node));
      } else {
        assign(target, cell(node));
      }
    } else if (node.is(Kind::kDefaultPattern, Kind::kForIn)) {
      assign(node[Role::kLeft], cell(node[Role::kRight]));
    } else if (node.is(Kind::kReturn)) {
      link(cell(node.first()), cell(node.function()[Role::kBody]));
    } else if (node.is(Kind::kSequence) || (node.is(Kind::kBinary) && mark == "&&")) {
      link(cell(node.last()), cell(node));
    } else if (node.is(Kind::kArray, Kind::kSpread, Kind::kAwait, Kind::kTernary) ||
               (node.is(Kind::kBinary) && (mark == "||" || mark == "??"))) {
      for (const Node part : node.children()) {
        if (part.role() != Role::kCondition) link(cell(part), cell(node));
      }
    }
  }

  // A promise stands for its value.
  void resolve_into(Node promise) {
    const std::vector<Node> resolvers = parameters_of(argument_of(promise, 0));
    for (const Node use : resolvers.empty() ? resolvers : resolvers[0].references()) {
      if (use.role() == Role::kCallee) link(cell(argument_of(use.parent(), 0)), cell(promise));
    }
  }

  void add_call(Node call) {
    const std::string_view method = called_word(call);
    const Node receiver = receiver_of(call);
    Node callee = call[Role::kCallee];
    if (method == "require") return import_from(argument_of(call, 0), cell(call));
    if (receiver && is_among(method, {"call", "apply", "bind"})) callee = receiver;
    if (method == "bind") link(cell(receiver), cell(call));
    if (callee.is(Kind::kSuper)) {
      for (const Node part : class_around(call).children()) {
        if (part.is(Kind::kHeritage)) callee = part.first();
      }
    }
    calls_through_.emplace(cell(callee), call);
    if (method == "Promise") resolve_into(call);
    if (!receiver) return;
    add_taking_out(call);
    if (method == "then") link(cell(argument_of(call, 0)[Role::kBody]), cell(call));
    if (puts_in(method)) {
      put_into(receiver, cell(call[Role::kArguments].last()));
    }
    if (method == "from" && receiver.text() == "Array")
      link(cell(argument_of(call, 0)), cell(call));
  }

  Flow& flow_;
  std::unordered_map<const Tree*, Cell> exports_;
  std::multimap<std::string, const Tree*> by_stem_;
  std::unordered_multimap<Cell, Node> calls_through_;
  std::vector<std::pair<Cell, Node>> news_;
};

Flow::Flow(std::vector<Unit> units) : units_(std::move(units)) {
  std::erase_if(units_, [](const Unit& unit) { return unit.tree->size() == 0; });
  for (std::size_t index = 0; index < units_.size(); ++index) {
    bases_[units_[index].tree] = {index, first_property_};
    trees_[first_property_] = units_[index].tree;
    first_property_ += units_[index].tree->size();
  }
  first_edge_.assign(first_property_, kNoCell);
  const FlowBuilder builder(*this);
}

}  // namespace borescope::source
