#include "core/heap/paths.h"

#include <algorithm>
#include <utility>

#include "core/heap/connection.h"

namespace borescope::heap {
namespace {

constexpr std::size_t kMaxNames = 8;
constexpr int kResolverContextSlots = 8;

// Where an object keeps its own state, as against what a program hangs on it.
bool is_internal_field(std::string_view key) {
  return key.starts_with('_') || key.starts_with('#') || key.starts_with("<symbol");
}

}  // namespace

Paths::Paths(const Graph& graph, const HostNames& host, const Promises& promises, IsWord is_word)
    : graph_(graph),
      host_(host),
      is_word_(std::move(is_word)),
      follows_wakers_(promises.hosts.has_value()) {
  for (const std::uint32_t id : promises.pending)
    pending_.try_emplace(id, Pending{pending_.size()});
  reached_by_.reserve(static_cast<std::size_t>(graph.node_count()));
  for (int index = 0; index < graph.node_count(); ++index) {
    const Node* node = graph.node(index);
    if (const auto found = pending_.find(graph_.id(node)); found != pending_.end()) {
      found->second.node = node;
      unvisited_promises_.insert(node);
      reached_by_[node] = nullptr;
    } else if (graph_.kind(node) == NodeKind::kSynthetic && graph_.name(node) == "(Handle scope)") {
      // The caller keeps the pending promises there, so that taking the snapshot spares them.
      reached_by_[node] = nullptr;
    }
  }
  if (promises.hosts) {
    for (const std::uint32_t id : *promises.hosts) note_may_settle(id);
  }
  search_from(graph.node(0));
  past_the_roots_ = true;
  for (; !wakers_.empty(); wakers_.pop_front()) search_from(wakers_.front());
  follows_wakers_ = false;
  for (const std::uint32_t id : promises.pending) {
    if (pending_[id].node && !pending_[id].may_settle) search_from(pending_[id].node);
  }
}

void Paths::note_may_settle(std::uint32_t promise) {
  const auto found = pending_.find(promise);
  if (!follows_wakers_ || found == pending_.end() || !found->second.node) return;
  if (!std::exchange(found->second.may_settle, true)) wakers_.push_back(found->second.node);
}

void Paths::search_from(const Node* start) {
  reached_by_[start] = nullptr;
  unvisited_promises_.erase(start);
  for (std::deque<const Node*> queue = {start}; !queue.empty(); queue.pop_front()) {
    const Node* node = queue.front();
    if (graph_.kind(node) == NodeKind::kClosure) note_if_resolver(node);
    const bool is_a_held_promise = node != start && promises_reached_by_.contains(node);
    const int count = graph_.edge_count(node);
    for (int index = 0; index < count; ++index) {
      const Edge* edge = graph_.edge(node, index);
      const Node* next = graph_.to(edge);
      if (graph_.kind(edge) == EdgeKind::kWeak || graph_.edge_count(next) == 0) continue;
      // What V8 remembers for speed's sake is no way for the program to reach anything.
      if (graph_.kind(next) == NodeKind::kCode && graph_.kind(node) == NodeKind::kClosure) continue;
      if (is_a_held_promise && !is_programs_property(edge)) continue;
      const auto [known, is_new] = reached_by_.try_emplace(next, edge);
      if (is_new) {
        queue.push_back(next);
      } else if (!known->second) {
        reach_promise(edge, queue);
      }
    }
  }
}

void Paths::reach_promise(const Edge* edge, std::deque<const Node*>& queue) {
  const NodeKind holder = graph_.kind(graph_.from(edge));
  // A handle to a promise, such as the probe's, does nothing with it.
  if (holder == NodeKind::kSynthetic) return;
  const Node* promise = graph_.to(edge);
  // V8's own pointers lead to it from what settles it: a resolver, a call or a reaction.
  const bool is_v8s =
      graph_.kind(edge) == EdgeKind::kInternal || graph_.kind(edge) == EdgeKind::kHidden;
  if (is_v8s && holder != NodeKind::kArray) note_may_settle(graph_.id(promise));
  if (unvisited_promises_.erase(promise) == 0) return;
  promises_reached_by_[promise] = edge;
  queue.push_back(promise);
}

// Under symbols, V8's debugger notes who awaits a promise, and Node the store of its context.
bool Paths::is_programs_property(const Edge* edge) const {
  return graph_.kind(edge) == EdgeKind::kProperty &&
         (graph_.kind(graph_.to(edge)) == NodeKind::kClosure ||
          !graph_.name(edge).starts_with("<symbol"));
}

const Edge* Paths::edge_before(const Edge* edge) const {
  const auto held = promises_reached_by_.find(graph_.from(edge));
  return held != promises_reached_by_.end() && is_programs_property(edge)
             ? held->second
             : reached_by_.at(graph_.from(edge));
}

// A resolver is a function with no script, whose context is little more than the promise.
std::uint32_t Paths::promise_resolved_by(const Node* closure) const {
  const Node* context = graph_.child(closure, "context");
  if (!context || graph_.edge_count(context) > kResolverContextSlots) return 0;
  for (int index = 0; index < graph_.edge_count(context); ++index) {
    const std::uint32_t id = graph_.id(graph_.to(graph_.edge(context, index)));
    if (!pending_.contains(id)) continue;
    if (graph_.is_builtin(closure)) return id;
  }
  return 0;
}

void Paths::note_if_resolver(const Node* closure) {
  const std::uint32_t promise = promise_resolved_by(closure);
  if (promise == 0) return;
  auto [known, is_new] = resolvers_.try_emplace(promise, closure);
  // The path to `resolve` is the one that was meant to be used.
  if (!is_new && (!past_the_roots_ || !reached_from_roots_.contains(promise)) &&
      rejects(known->second)) {
    known->second = closure;
  }
  if (!past_the_roots_) reached_from_roots_.insert(promise);
}

bool Paths::can_be_described(const Node* node) const {
  if (graph_.kind(node) != NodeKind::kObject) return false;
  for (int index = 0; index < graph_.edge_count(node); ++index) {
    const Edge* edge = graph_.edge(node, index);
    if (graph_.kind(edge) == EdgeKind::kProperty && host_.holds_callbacks(graph_.name(edge)))
      return true;
  }
  return host_.can_describe_class(graph_.name(node));
}

// An operation under way may keep its wrapper by a handle, so that the path leads only to that.
bool Paths::is_operation(const Node* node) const {
  constexpr int kMaxEdgesOfAWrapper = 16;
  const auto is_native_one = [&](const Node* each) {
    return graph_.kind(each) == NodeKind::kNative && host_.is_operation(graph_.name(each));
  };
  if (graph_.kind(node) != NodeKind::kObject) return is_native_one(node);
  for (int index = 0; index < std::min(graph_.edge_count(node), kMaxEdgesOfAWrapper); ++index) {
    const Edge* edge = graph_.edge(node, index);
    if (graph_.kind(edge) == EdgeKind::kInternal && is_native_one(graph_.to(edge))) return true;
  }
  return false;
}

// `edges` lead from the resolver of `promise` outwards.
std::uint32_t Paths::promise_behind(const std::vector<const Edge*>& edges,
                                    std::uint32_t promise) const {
  const auto start = pending_.find(graph_.id(graph_.from(edges.back())));
  if (start == pending_.end()) return 0;
  const bool any_waiter_reaches_it =
      std::ranges::any_of(edges, [&](const Edge* edge) { return graph_.is_module_variable(edge); });
  if (!start->second.may_settle) return any_waiter_reaches_it ? promise : start->first;
  if (start->first == promise) return 0;  // Another call can still reject it.
  // A later call is known to work for the promise only if it was handed the way to its resolver.
  bool is_shared = false;
  for (auto edge = edges.rbegin(); edge != edges.rend() && !is_shared; ++edge) {
    if (graph_.kind(*edge) == EdgeKind::kProperty) break;
    is_shared = graph_.kind(*edge) == EdgeKind::kVariable || graph_.name(*edge) == "receiver";
  }
  const bool is_later = start->second.rank > pending_.at(promise).rank;
  return any_waiter_reaches_it || (is_shared && is_later) ? 0 : start->first;
}

Paths::Path Paths::path_to_resolver(std::uint32_t promise) const {
  Path path;
  std::vector<const Edge*> edges;
  const Node* node = resolvers_.at(promise);
  bool shared = false;
  bool is_callback = true;
  for (const Edge* edge = reached_by_.at(node); edge; edge = edge_before(edge)) {
    // Every function of a module reaches its variables, so who came that way is mere chance.
    shared = shared || (!edges.empty() && graph_.is_module_variable(edge));
    edges.push_back(edge);
    node = graph_.from(edge);
    if (shared) continue;
    if (graph_.kind(node) == NodeKind::kObject && is_internal_field(graph_.name(edge))) {
      path.objects.push_back(node);
    }
    if (graph_.kind(edge) == EdgeKind::kVariable && !path.scope) path.scope = node;
    const bool is_hosts =
        graph_.kind(node) == NodeKind::kSynthetic ||
        (graph_.kind(node) == NodeKind::kNative && !graph_.name(node).starts_with("system /"));
    is_callback = is_callback && (graph_.kind(node) != NodeKind::kObject ||
                                  graph_.name(node).starts_with("system / Context"));
    if (is_hosts && is_callback) path.callers.push_back(node);
    if (is_operation(node)) path.held_natively = true;
  }
  path.behind = promise_behind(edges, promise);
  path.connection = connection_of_keeper(graph_, host_, edges);
  std::reverse(edges.begin(), edges.end());
  prefer_the_awaited_event(edges, promise);
  // That `reject` is listening does not say what the promise was meant to wait for.
  if (!edges.empty() && !rejects(graph_.to(edges.back()))) note_listener(edges, path);
  path.names = spell(edges);
  return path;
}

// Most waits for an event also listen for 'error', and that listener is often the nearer one.
void Paths::prefer_the_awaited_event(std::vector<const Edge*>& edges, std::uint32_t promise) const {
  constexpr std::size_t kMaxNodes = 400;
  const auto events = std::adjacent_find(edges.begin(), edges.end(), [&](auto* edge, auto* next) {
    return host_.holds_listeners(graph_.name(edge)) && graph_.name(next) == "error";
  });
  if (events == edges.end()) return;
  const Node* start = graph_.to(*events);
  std::unordered_map<const Node*, const Edge*> reached = {{start, nullptr},
                                                          {graph_.to(events[1]), nullptr}};
  for (std::deque<const Node*> queue = {start}; !queue.empty() && reached.size() < kMaxNodes;
       queue.pop_front()) {
    for (int index = 0; index < graph_.edge_count(queue.front()); ++index) {
      const Edge* edge = graph_.edge(queue.front(), index);
      const Node* next = graph_.to(edge);
      const std::string name = graph_.name(edge);
      const bool is_plumbing = graph_.kind(edge) == EdgeKind::kInternal && name != "context" &&
                               name != "previous" && name != "bound_this";
      if (is_plumbing || name == "__proto__" || graph_.is_module_variable(edge) ||
          graph_.name(next).starts_with("system / NativeContext") ||
          !reached.try_emplace(next, edge).second) {
        continue;
      }
      queue.push_back(next);
      if (graph_.kind(next) != NodeKind::kClosure || promise_resolved_by(next) != promise ||
          rejects(next))
        continue;
      std::vector<const Edge*> rest;
      for (; edge; edge = reached[graph_.from(edge)]) rest.push_back(edge);
      edges.erase(events + 1, edges.end());
      edges.insert(edges.end(), rest.rbegin(), rest.rend());
      return;
    }
  }
}

void Paths::note_listener(const std::vector<const Edge*>& edges, Path& path) const {
  for (std::size_t at = edges.size(); at-- > 1;) {
    const std::string key = graph_.name(edges[at]);
    if (host_.holds_listeners(graph_.name(edges[at - 1]))) {
      path.emitter = graph_.from(edges[at - 1]);
      path.event = key;
      return;
    }
    if (graph_.kind(edges[at]) == EdgeKind::kProperty && !host_.wraps_listener(key)) return;
  }
}

// The names along a path, from the last variable that has properties after it, or else from the
// class of the first object.
std::vector<std::string> Paths::spell(const std::vector<const Edge*>& edges) const {
  std::vector<std::string> names;
  std::size_t last_variable = SIZE_MAX;
  for (const Edge* edge : edges) {
    const Node* from = graph_.from(edge);
    std::string name = graph_.name(edge);
    if (graph_.kind(edge) == EdgeKind::kVariable) {
      last_variable = names.size();
      names.push_back(std::move(name));
      continue;
    }
    if (graph_.kind(edge) == EdgeKind::kProperty && name.starts_with("<symbol")) {
      name = "[Symbol(" + name.substr(std::min<std::size_t>(8, name.size() - 1));
      name.replace(name.size() - 1, 1, ")]");
    } else if (graph_.kind(edge) == EdgeKind::kProperty) {
      // A key that the code does not spell out is the program's data.
      const bool is_hosts = host_.holds_callbacks(name) || host_.is_bookkeeping(name);
      if (!is_hosts && !is_word_(name.substr(name.starts_with('#') ? 1 : 0))) name = "[…]";
    } else if (graph_.kind(edge) == EdgeKind::kElement && graph_.kind(from) == NodeKind::kObject) {
      name = "[" + name + "]";
    } else if (graph_.kind(edge) == EdgeKind::kInternal && name == "table") {
      name = "[…]";
    } else {
      // A module, a suspended function or the host starts a path anew.
      const std::string kind = graph_.name(from);
      if (graph_.kind(from) == NodeKind::kSynthetic || graph_.kind(from) == NodeKind::kNative ||
          kind.ends_with("Generator") || kind.ends_with("Module")) {
        names.clear();
        last_variable = SIZE_MAX;
      }
      continue;
    }
    if (last_variable != SIZE_MAX) {
      names.erase(names.begin(), names.begin() + static_cast<std::ptrdiff_t>(last_variable));
      last_variable = SIZE_MAX;
    }
    // The way through the host's own tables to a timer or an emitter tells nothing.
    const bool is_callback = host_.holds_callbacks(name);
    const bool through_host = std::any_of(names.begin(), names.end(), [&](const std::string& part) {
      return part.starts_with("[Symbol") || host_.is_bookkeeping(part);
    });
    if (names.empty() || names[0] == "this" ||
        (is_callback && (through_host || names.back()[0] == '['))) {
      const std::string kind = graph_.name(from);
      names.assign(1, kind.substr(0, kind.find_first_of(" /")));
      if (names[0] == "global") names.clear();
    }
    names.push_back(std::move(name));
  }
  return names;
}

std::string as_lines(std::vector<std::string> names) {
  if (names.size() > kMaxNames) {
    names.erase(names.begin() + kMaxNames / 2, names.end() - kMaxNames / 2);
    names.insert(names.begin() + kMaxNames / 2, "…");
  }
  std::string lines;
  for (const std::string& name : names) lines.append(lines.empty() ? "" : "\n").append(name);
  return lines;
}

}  // namespace borescope::heap
