#include "core/inspector/holders.h"

#include <algorithm>
#include <ranges>

namespace borescope::inspector {
namespace {

using record::Event;
using record::Reach;

class HolderWriter {
 public:
  HolderWriter(const Snapshot& heap, const heap::Paths& paths, Agent& agent, Rows& rows,
               std::uint64_t isolate, std::uint64_t time, Clock::duration budget)
      : heap_(heap),
        paths_(paths),
        agent_(agent),
        rows_(rows),
        isolate_(isolate),
        time_(time),
        deadline_(Clock::now() + budget) {}

  void write(std::span<Wait* const> waits) {
    for (const Wait* wait : waits) {
      if (wait->node) id_of_node_[wait->node->id] = wait->id;
    }
    for (const Wait* wait : waits) {
      if (wait->needs_resolver() && wait->is_awaited) write(*wait);
    }
  }

 private:
  void write(const Wait& leaf) {
    if (!leaf.node || !paths_.has_resolver(leaf.node->id)) {
      return rows_.add(Event::kResolver, time_, {leaf.id, word(Reach::kNobody)});
    }
    const heap::Paths::Path path = paths_.path_to_resolver(leaf.node->id);
    const Reach reach = path.behind == 0               ? Reach::kPath
                        : path.behind == leaf.node->id ? Reach::kWaiter
                                                       : Reach::kBehind;
    rows_.add(Event::kResolver, time_,
              {leaf.id, word(reach), rows_.intern(heap::as_lines(path.names)),
               reach == Reach::kBehind ? id_of_node_[path.behind] : 0});
    describe(path, leaf);
    if (path.connection && agent_.is_node)
      describe_connection(*Snapshot::object(path.connection), leaf);
  }

  void describe_connection(const Object& socket, const Wait& leaf) {
    const auto [known, is_new] = connections_.try_emplace(&socket);
    if (is_new && Clock::now() < deadline_) known->second = agent_.describe_connection(socket);
    add_objects(known->second, leaf);
  }

  // The timer, emitter or stream nearest to the resolver.
  void describe(const heap::Paths::Path& path, const Wait& leaf) {
    constexpr std::size_t kNearby = 8;
    for (const heap::Node* object : path.objects | std::views::take(kNearby)) {
      const std::string event = object == path.emitter ? path.event : "";
      if (!ask_host(*Snapshot::object(object), leaf, event)) continue;
      if (!event.empty()) note_listener(path, leaf);
      return;
    }
    // Node keeps handles to much that it has no plan to call. Other hosts hold what they will.
    const bool will_be_called = !agent_.is_node && !path.callers.empty();
    if (path.held_natively || will_be_called || (!agent_.is_node && is_operation_of_deno(path))) {
      const bool is_timer = std::ranges::any_of(
          path.callers, [&](const heap::Node* each) { return heap_.name(each).contains("Timer"); });
      const auto kind = is_timer ? record::ObjectKind::kTimer : record::ObjectKind::kOperation;
      return rows_.add(Event::kObject, time_,
                       {leaf.id, isolate_, word(record::Relation::kHolder), word(kind),
                        word(record::ObjectState::kOpen), /*live=*/1});
    }
    // The runtime's iterator over a stream keeps the resolver in a variable beside that stream.
    const Object* scope = Snapshot::object(path.scope);
    if (!variable(scope, "stream") && !variable(scope, "emitter")) return;
    for (const Snapshot::Reference& each : scope->references) {
      if (each.kind == heap::EdgeKind::kVariable && ask_host(*each.to, leaf, "")) return;
    }
  }

  // An event that the code does not spell out may be the program's data.
  void note_listener(const heap::Paths::Path& path, const Wait& leaf) {
    const bool is_spelled = std::ranges::contains(path.names, path.event);
    rows_.add(
        Event::kNote, time_,
        {leaf.id, isolate_, word(record::NoteKind::kListens),
         rows_.intern(heap_.name(path.emitter)), rows_.intern(is_spelled ? path.event : "…")});
  }

  const Object* variable(const Object* scope, std::string_view name) const {
    if (!scope) return nullptr;
    const auto found = std::ranges::find_if(
        scope->references, [&](const auto& each) { return heap_.key(each) == name; });
    return found == scope->references.end() ? nullptr : found->to;
  }

  // A stream knows what is piped into it only through the listener that `pipe` has added.
  std::vector<const Object*> sources_of(const Object* stream) const {
    constexpr std::size_t kMaxSources = 6;
    std::vector<const Object*> sources;
    while (sources.size() < kMaxSources) {
      const Object* listener = heap_.field(heap_.field(stream, "_events"), "unpipe");
      stream = variable(heap_.field(listener, "context"), "src");
      if (!stream) break;
      sources.push_back(stream);
    }
    return sources;
  }

  // Deno keeps the resolvers of its operations in two tables.
  static bool is_operation_of_deno(const heap::Paths::Path& path) {
    return !path.names.empty() && (path.names[0] == "promiseRing" || path.names[0] == "promiseMap");
  }

  bool ask_host(const Object& holder, const Wait& leaf, const std::string& event) {
    if (!paths_.can_be_described(holder)) return false;
    const auto [known, is_new] = descriptions_.try_emplace({&holder, event});
    if (is_new && Clock::now() < deadline_) {
      known->second = agent_.describe(holder, event, sources_of(&holder));
    }
    add_objects(known->second, leaf);
    return !known->second.empty();
  }

  void add_objects(const Json& described, const Wait& leaf) {
    for (const Json& row : described) {
      std::vector<std::uint64_t> fields = {leaf.id, isolate_};
      for (const Json& cell : row) {
        const double number = cell.is_number() ? std::clamp(cell.get<double>(), 0.0, 1e15) : 0;
        fields.push_back(cell.is_string() ? rows_.intern(cell)
                                          : static_cast<std::uint64_t>(number));
      }
      rows_.add(Event::kObject, time_, std::move(fields));
    }
  }

  const Snapshot& heap_;
  const heap::Paths& paths_;
  Agent& agent_;
  Rows& rows_;
  std::uint64_t isolate_;
  std::uint64_t time_;
  Clock::time_point deadline_;
  std::unordered_map<std::uint32_t, std::uint64_t> id_of_node_;
  std::map<std::pair<const Object*, std::string>, Json> descriptions_;
  std::unordered_map<const Object*, Json> connections_;
};

}  // namespace

void write_holders(const Snapshot& heap, const heap::Paths& paths, std::span<Wait* const> waits,
                   Agent& agent, Rows& rows, std::uint64_t isolate, std::uint64_t time,
                   Clock::duration budget) {
  HolderWriter(heap, paths, agent, rows, isolate, time, budget).write(waits);
}

}  // namespace borescope::inspector
