#include "core/diagnose/keeps_alive.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/diagnose/node_names.h"
#include "core/diagnose/wording.h"

namespace borescope::diagnose {
namespace {

using record::HandleKind;

constexpr std::size_t kMaxHandles = 200;

struct HandleWords {
  std::string noun;
  std::string_view release;
};

HandleWords words_for(const Handle& handle) {
  const std::string delay = spelled_duration(static_cast<double>(handle.amount) * 1e3);
  switch (handle.kind) {
    using enum HandleKind;
    case kOperation:
      return {fmt::format("an operation of Node's ({})", handle.name), "it ends by itself"};
    case kTimeout:
      return {"a timer of " + delay, "call clearTimeout() or unref()"};
    case kInterval:
      return {"an interval of " + delay, "call clearInterval() or unref()"};
    case kUnseenTimer:
      return {"a timer that Node set", "abort it with a signal, or pass `ref: false`"};
    case kImmediate:
      return {"an immediate", "stop setting the next one"};
    case kServer:
      return {"a server on " + handle.name, "call close() or unref()"};
    case kDatagram:
      return {"a UDP socket on " + handle.name, "call close() or unref()"};
    case kConnection:
      return {handle.name.empty() ? "a socket or a pipe" : "a connection to " + handle.name,
              "end it, or close the client that owns it"};
    case kAccepted:
      return {"a connection that a server accepted", "end it, or call closeAllConnections()"};
    case kWatcher:
      return {"a file watcher", "call close() or unref()"};
    case kPoller:
      return {"a file watcher", "call unwatchFile()"};
    case kInput:
      return {"standard input", "close what reads it, or call pause()"};
    case kOutput:
      return {"output that is not written yet", "read it at the other end"};
    case kChild:
      return {"a child process, " + handle.name, "let it end, or call kill()"};
    case kWorker:
      return {"a worker", "call terminate() or unref()"};
    case kPort:
      return {"a message port with a listener", "call close() or unref()"};
    case kChannel:
      return {"a channel to another process", "call disconnect()"};
    case kOther:
      break;
  }
  return {fmt::format("a handle ({})", handle.name), "close it"};
}

// A worker that is unref'd holds nothing open, whatever it holds itself.
bool is_waited_for(const State& state, const Isolate& thread) {
  if (thread.worker == 0) return true;
  return std::ranges::any_of(state.isolates | std::views::values, [&](const Isolate& parent) {
    return parent.pid == thread.pid && parent.worker < thread.worker &&
           std::ranges::any_of(
               parent.handles,
               [&](const Handle& handle) {
                 return handle.kind == HandleKind::kWorker && handle.amount == thread.worker;
               }) &&
           is_waited_for(state, parent);
  });
}

// The timers of `timers/promises` are known only by their promises. Those tell which is which only
// if none of them is unref'd.
std::vector<Handle> with_sleeps_placed(const Isolate& isolate) {
  std::vector<Handle> handles = isolate.handles;
  const auto unseen = std::ranges::find(handles, HandleKind::kUnseenTimer, &Handle::kind);
  if (unseen == handles.end()) return handles;
  std::vector<Handle> sleeps;
  for (const Promise* promise : isolate.promises) {
    if (promise->kind == Promise::Kind::kMade && is_made_by_timers(*promise) &&
        promise->stack->program_frame() && !promise->is_reached_by(Reach::kNobody) &&
        promise->owned.empty()) {
      sleeps.push_back({unseen->kind, "", promise->stack, 0, 1, isolate.seen_at - promise->time});
    }
  }
  if (sleeps.size() != unseen->count) return handles;
  handles.erase(unseen);
  handles.append_range(sleeps);
  return handles;
}

Location::Origin origin_of(const Handle& handle) {
  const Place* place = handle.stack->best_frame();
  return place ? place->location.origin : Location::Origin::kRuntime;
}

}  // namespace

std::vector<Clue> what_keeps_alive(const State& state) {
  std::vector<Handle> folded;
  std::map<std::tuple<HandleKind, const Place*, std::string>, std::size_t> positions;
  for (const auto& [_, isolate] : state.isolates) {
    if (isolate.handles.empty() || !is_waited_for(state, isolate)) continue;
    for (const Handle& handle : with_sleeps_placed(isolate)) {
      const auto [found, is_new] = positions.try_emplace(
          {handle.kind, handle.stack->best_frame(), handle.name}, folded.size());
      if (is_new) {
        folded.push_back(handle);
        continue;
      }
      Handle& like = folded[found->second];
      like.count += handle.count;
      like.age = std::max(like.age, handle.age);
    }
  }
  std::ranges::stable_sort(
      folded, {}, [](const Handle& handle) { return std::pair(origin_of(handle), -handle.age); });
  std::vector<Clue> clues;
  for (const Handle& handle : folded | std::views::take(kMaxHandles)) {
    const auto [noun, release] = words_for(handle);
    std::string what = noun;
    if (handle.count > 1) what += fmt::format(" and {} more like it", handle.count - 1);
    if (handle.age > 0) what += fmt::format(", {} old", spelled_duration(handle.age));
    clues.push_back(clue_at(fmt::format("{}: {}", what, release), *handle.stack,
                            std::max(0.0, state.time - handle.age)));
  }
  return clues;
}

}  // namespace borescope::diagnose
