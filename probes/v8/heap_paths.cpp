#include "probes/v8/heap_paths.h"

#include <algorithm>
#include <deque>

#include "probes/v8/strings.h"

namespace borescope::probe {
namespace {

using Edge = v8::HeapGraphEdge;
using Node = v8::HeapGraphNode;

constexpr std::size_t kMaxNames = 8;
constexpr int kResolverContextSlots = 8;

// Where an object keeps its own state, as against what a program hangs on it.
bool is_internal_field(std::string_view key) {
  return key.starts_with('_') || key.starts_with('#') || key.starts_with("<symbol");
}

}  // namespace

HeapPaths::HeapPaths(v8::Isolate* isolate, const Host& host, const v8::HeapSnapshot& snapshot,
                     const std::vector<v8::SnapshotObjectId>& pending,
                     std::unordered_set<std::string> words)
    : isolate_(isolate), host_(host), words_(std::move(words)) {
  host.add_own_keys(words_);
  for (const v8::SnapshotObjectId id : pending) pending_[id] = nullptr;
  reached_by_.reserve(static_cast<std::size_t>(snapshot.GetNodesCount()));
  for (int index = 0; index < snapshot.GetNodesCount(); ++index) {
    const Node* node = snapshot.GetNode(index);
    if (const auto found = pending_.find(node->GetId()); found != pending_.end()) {
      found->second = node;
      reached_by_[node] = nullptr;
    } else if (node->GetType() == Node::kSynthetic && name_of(node) == "(Handle scope)") {
      // The caller keeps the pending promises there, so that taking the snapshot spares them.
      reached_by_[node] = nullptr;
    }
  }
  search_from(snapshot.GetRoot());
  past_the_roots_ = true;
  for (const v8::SnapshotObjectId id : pending) {
    if (pending_[id]) search_from(pending_[id]);
  }
}

void HeapPaths::search_from(const Node* start) {
  reached_by_[start] = nullptr;
  for (std::deque<const Node*> queue = {start}; !queue.empty(); queue.pop_front()) {
    const Node* node = queue.front();
    if (node->GetType() == Node::kClosure) note_if_resolver(node);
    const int count = node->GetChildrenCount();
    for (int index = 0; index < count; ++index) {
      const Edge* edge = node->GetChild(index);
      const Node* next = edge->GetToNode();
      if (edge->GetType() == Edge::kWeak || next->GetChildrenCount() == 0) continue;
      // What V8 remembers for speed's sake is no way for the program to reach anything.
      if (next->GetType() == Node::kCode && node->GetType() == Node::kClosure) continue;
      if (reached_by_.try_emplace(next, edge).second) queue.push_back(next);
    }
  }
}

// A resolver is a function with no script, whose context is little more than the promise.
v8::SnapshotObjectId HeapPaths::promise_resolved_by(const Node* closure) const {
  const Node* context = child(closure, "context");
  if (!context || context->GetChildrenCount() > kResolverContextSlots) return 0;
  for (int index = 0; index < context->GetChildrenCount(); ++index) {
    const v8::SnapshotObjectId id = context->GetChild(index)->GetToNode()->GetId();
    if (!pending_.contains(id)) continue;
    const Node* shared = child(closure, "shared");
    if (shared && !child(shared, "script") && !child(shared, "script_or_debug_info")) return id;
  }
  return 0;
}

void HeapPaths::note_if_resolver(const Node* closure) {
  const v8::SnapshotObjectId promise = promise_resolved_by(closure);
  if (promise == 0) return;
  auto [known, is_new] = resolvers_.try_emplace(promise, closure);
  // The path to `resolve` is the one that was meant to be used.
  if (!is_new && (!past_the_roots_ || !reached_from_roots_.contains(promise)) &&
      rejects(known->second)) {
    known->second = closure;
  }
  if (!past_the_roots_) reached_from_roots_.insert(promise);
}

// V8 names the code of each builtin.
bool HeapPaths::rejects(const Node* resolver) const {
  const Node* code = child(resolver, "code");
  if (!code) code = child(child(resolver, "shared"), "code");
  return code && name_of(code).find("Reject") != std::string::npos;
}

bool HeapPaths::is_module_variable(const Edge* edge) const {
  if (edge->GetType() != Edge::kContextVariable) return false;
  const Node* outer = child(edge->GetFromNode(), "previous");
  return outer && name_of(outer).starts_with("system / NativeContext");
}

const Node* HeapPaths::child(const Node* node, std::string_view name) const {
  for (int index = 0; index < node->GetChildrenCount(); ++index) {
    const Edge* edge = node->GetChild(index);
    const bool named = edge->GetType() == Edge::kInternal || edge->GetType() == Edge::kProperty;
    if (named && name_of(edge) == name) return edge->GetToNode();
  }
  return nullptr;
}

bool HeapPaths::can_be_described(const Node* node) const {
  if (node->GetType() != Node::kObject) return false;
  for (int index = 0; index < node->GetChildrenCount(); ++index) {
    const Edge* edge = node->GetChild(index);
    if (edge->GetType() == Edge::kProperty && host_.holds_callbacks(name_of(edge))) return true;
  }
  return host_.can_describe_class(name_of(node));
}

std::string HeapPaths::name_of(const Node* node) const {
  const v8::HandleScope handles(isolate_);
  return text_of(isolate_, node->GetName());
}

std::string HeapPaths::name_of(const Edge* edge) const {
  const v8::HandleScope handles(isolate_);
  const v8::Local<v8::Value> name = edge->GetName();
  if (!name->IsNumber()) return text_of(isolate_, name);
  return std::to_string(static_cast<std::uint64_t>(name.As<v8::Number>()->Value()));
}

HeapPaths::Path HeapPaths::path_to_resolver(v8::SnapshotObjectId promise) const {
  Path path;
  std::vector<const Edge*> edges;
  const Node* node = resolvers_.at(promise);
  bool shared = false;
  while (const Edge* edge = reached_by_.at(node)) {
    // Every function of a module reaches its variables, so who came that way is mere chance.
    shared = shared || (!edges.empty() && is_module_variable(edge));
    edges.push_back(edge);
    node = edge->GetFromNode();
    if (shared) continue;
    if (node->GetType() == Node::kObject && is_internal_field(name_of(edge))) {
      path.objects.push_back(node);
    }
    if (edge->GetType() == Edge::kContextVariable && !path.scope) path.scope = node;
    if (node->GetType() == Node::kNative && host_.is_operation(name_of(node))) {
      path.held_natively = true;
    }
  }
  if (pending_.contains(node->GetId())) {
    const bool any_waiter_reaches_it = std::any_of(
        edges.begin(), edges.end(), [&](const Edge* edge) { return is_module_variable(edge); });
    path.behind = any_waiter_reaches_it ? promise : node->GetId();
  }
  std::reverse(edges.begin(), edges.end());
  prefer_the_awaited_event(edges, promise);
  path.names = spell(edges);
  return path;
}

// Most waits for an event also listen for 'error', and that listener is often the nearer one.
void HeapPaths::prefer_the_awaited_event(std::vector<const Edge*>& edges,
                                         v8::SnapshotObjectId promise) const {
  constexpr std::size_t kMaxNodes = 400;
  const auto events = std::adjacent_find(edges.begin(), edges.end(), [&](auto* edge, auto* next) {
    return host_.holds_listeners(name_of(edge)) && name_of(next) == "error";
  });
  if (events == edges.end()) return;
  const Node* start = (*events)->GetToNode();
  std::unordered_map<const Node*, const Edge*> reached = {{start, nullptr},
                                                          {events[1]->GetToNode(), nullptr}};
  for (std::deque<const Node*> queue = {start}; !queue.empty() && reached.size() < kMaxNodes;
       queue.pop_front()) {
    for (int index = 0; index < queue.front()->GetChildrenCount(); ++index) {
      const Edge* edge = queue.front()->GetChild(index);
      const Node* next = edge->GetToNode();
      const std::string name = name_of(edge);
      const bool is_plumbing = edge->GetType() == Edge::kInternal && name != "context" &&
                               name != "previous" && name != "bound_this";
      if (is_plumbing || name == "__proto__" || is_module_variable(edge) ||
          name_of(next).starts_with("system / NativeContext") ||
          !reached.try_emplace(next, edge).second) {
        continue;
      }
      queue.push_back(next);
      if (next->GetType() != Node::kClosure || promise_resolved_by(next) != promise ||
          rejects(next))
        continue;
      std::vector<const Edge*> rest;
      for (; edge; edge = reached[edge->GetFromNode()]) rest.push_back(edge);
      edges.erase(events + 1, edges.end());
      edges.insert(edges.end(), rest.rbegin(), rest.rend());
      return;
    }
  }
}

// The names along a path, from the last variable that has properties after it, or else from the
// class of the first object.
std::vector<std::string> HeapPaths::spell(const std::vector<const Edge*>& edges) const {
  std::vector<std::string> names;
  std::size_t last_variable = SIZE_MAX;
  for (const Edge* edge : edges) {
    const Node* from = edge->GetFromNode();
    std::string name = name_of(edge);
    if (edge->GetType() == Edge::kContextVariable) {
      last_variable = names.size();
      names.push_back(std::move(name));
      continue;
    }
    if (edge->GetType() == Edge::kProperty && name.starts_with("<symbol")) {
      name = "[Symbol(" + name.substr(std::min<std::size_t>(8, name.size() - 1));
      name.replace(name.size() - 1, 1, ")]");
    } else if (edge->GetType() == Edge::kProperty) {
      // A key that the code does not spell out is the program's data.
      if (!words_.contains(name.substr(name.starts_with('#') ? 1 : 0))) name = "[…]";
    } else if (edge->GetType() == Edge::kElement && from->GetType() == Node::kObject) {
      name = "[" + name + "]";
    } else if (edge->GetType() == Edge::kInternal && name == "table") {
      name = "[…]";
    } else {
      // A module, a suspended function or the host starts a path anew.
      const std::string kind = name_of(from);
      if (from->GetType() == Node::kSynthetic || from->GetType() == Node::kNative ||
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
      const std::string kind = name_of(from);
      names.assign(1, kind.substr(0, kind.find_first_of(" /")));
      if (names[0] == "global") names.clear();
    }
    names.push_back(std::move(name));
  }
  if (names.size() > kMaxNames) {
    names.erase(names.begin() + kMaxNames / 2, names.end() - kMaxNames / 2);
    names.insert(names.begin() + kMaxNames / 2, "…");
  }
  return names;
}

}  // namespace borescope::probe
