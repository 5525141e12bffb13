#include "core/diagnose/parties.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/diagnose/node_names.h"
#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

bool are_two_ends(const Object& one, const Object& other) {
  return one.name.ends_with(fmt::format(":{}", other.amount)) &&
         other.name.ends_with(fmt::format(":{}", one.amount));
}

}  // namespace

std::optional<Party> Parties::behind(const Isolate& isolate, const BlockedRoot& root,
                                     const Promise* leaf) const {
  if (!leaf) {
    if (root.root.kind != Root::Kind::kRequest) return {};
    const auto own = std::ranges::find(isolate.connections, root.record->scope, &Object::peer);
    if (own == isolate.connections.end()) return {};
    return server(isolate, nullptr, root.record->time, (*own)->amount);
  }
  const Object* holder = leaf->holder;
  if (holder && holder->live && holder->kind == ObjectKind::kWorker)
    return worker(isolate, holder->peer);
  if (holder && holder->live && holder->kind == ObjectKind::kChild) return child(holder->peer);
  if (leaf->is_held_by(ObjectKind::kSocket)) return server(isolate, holder, leaf->time);
  const bool asks_over_http = is_fetch(*leaf) || (holder && holder->subject == "ClientRequest");
  return asks_over_http ? server(isolate, nullptr, leaf->time) : std::nullopt;
}

bool Parties::talks_to_an_outsider(const Promise& leaf) const {
  const Object* socket = leaf.socket() ? leaf.socket() : leaf.connection;
  return socket && socket->live &&
         std::ranges::none_of(state_.isolates | std::views::values, [&](const Isolate& isolate) {
           return std::ranges::any_of(
               isolate.connections, [&](const Object* end) { return are_two_ends(*socket, *end); });
         });
}

const Promise* Parties::work_given_by(const WaitGraph::Chain& chain) const {
  if (chain.promises.empty() || chain.cycle_to) return nullptr;
  const Promise& leaf = *chain.promises.back();
  const auto waits = std::ranges::find_last_if(chain.promises, [](const Promise* step) {
    return step->is_reaction() && step->stack->top() && step->stack->top()->is_user();
  });
  if (waits.empty() || leaf.is_held_by_the_host()) return nullptr;
  source::Node call = waits.front()->stack->top()->syntax().call;
  if (waits.front()->kind == Promise::Kind::kThen) call = source::receiver_of(call);
  for (const Promise* work : leaf.isolate->promises) {
    const Place* start = work->kind == Promise::Kind::kAsync ? work->stack->top() : nullptr;
    // A heap's ids are in no order of age.
    const bool is_older = !leaf.isolate->look && work->id < chain.promises[0]->id;
    if (!start || !start->is_user() || work->owned.empty() || is_older) continue;
    if (source::is_given(call, start->syntax().node) &&
        !std::ranges::contains(chain.promises, work))
      return work;
  }
  return nullptr;
}

std::optional<Party> Parties::worker(const Isolate& parent, std::uint64_t thread_id) const {
  for (const auto& [_, isolate] : state_.isolates) {
    if (isolate.pid != parent.pid || isolate.worker != thread_id || thread_id <= parent.worker)
      continue;
    Party party{&isolate, {}, fmt::format("worker {}", thread_id)};
    IdleJudge judge(state_, graph_, isolate);
    for (const BlockedRoot& wait : background_waits(state_, graph_, isolate)) {
      const WaitGraph::Outcome& outcome = graph_.outcome(*wait.promise);
      const std::optional<Idleness> idleness = judge.idleness_of(*wait.promise);
      const bool rests = idleness && idleness != Idleness::kNotNeeded;
      if (outcome.next && outcome.ending >= Ending::kUnknown && !rests &&
          (!party.root.promise || outcome.ending > graph_.outcome(*party.root.promise).ending)) {
        party.root = wait;
      }
    }
    return party;
  }
  return {};
}

std::optional<Party> Parties::child(std::uint64_t pid) const {
  for (const auto& [isolate, roots] : roots_) {
    if (isolate->pid != pid || isolate->worker != 0 || roots.blocked.empty()) continue;
    // A runner's tests speak for themselves.
    if (roots.blocked[0].root.kind == Root::Kind::kTest) return {};
    return Party{isolate, roots.blocked[0], "a child process"};
  }
  return {};
}

// The first request without an answer that came from `client` after the wait began.
std::optional<Party> Parties::server(const Isolate& client, const Object* socket, double since,
                                     std::uint64_t other_than_port) const {
  constexpr std::size_t kEnough = 200;
  std::optional<Party> first;
  for (const auto& [isolate, roots] : roots_) {
    for (const BlockedRoot& root : roots.blocked | std::views::take(kEnough)) {
      if (root.root.kind != Root::Kind::kRequest || root.record->time <= since) continue;
      if (first && first->root.record->time < root.record->time) continue;
      const auto served =
          std::ranges::find(isolate->connections, root.record->scope, &Object::peer);
      if (served == isolate->connections.end() || (*served)->amount == other_than_port) continue;
      const auto dialled = std::ranges::find_if(client.connections, [&](const Object* end) {
        return are_two_ends(*end, **served) && (!socket || socket->amount == end->amount);
      });
      if (dialled != client.connections.end()) {
        first = Party{isolate, root, "the answer to " + root.root.name, *dialled};
      }
    }
  }
  return first;
}

}  // namespace borescope::diagnose
