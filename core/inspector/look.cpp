#include "core/inspector/look.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/heap/memory_room.h"
#include "core/inspector/failure.h"
#include "core/inspector/holders.h"
#include "core/inspector/places.h"
#include "core/inspector/sources.h"
#include "core/record/clock.h"

namespace borescope::inspector {
namespace {

using namespace std::chrono_literals;
using record::Event;

// Taking a snapshot, sending it and asking about its calls, as `./dev bench service` times them.
constexpr double kPauseSecondsPerMegabyte = 0.15;
constexpr auto kLeastBudget = 5s;
// So that no earlier request, which a traced process has answered, counts as the latest.
constexpr std::uint64_t kSerial = record::kFirstSerialOfAHost - 1;

std::string take_snapshot(Session& session) {
  std::string text;
  session.listeners["HeapProfiler.addHeapSnapshotChunk"] = [&](const Json& event) {
    text += event.at("chunk").get_ref<const std::string&>();
  };
  session.call("HeapProfiler.takeHeapSnapshot", {{"exposeInternals", true}}, 1h);
  session.listeners.erase("HeapProfiler.addHeapSnapshotChunk");
  return text;
}

// Node titles a worker "[worker 3]", by its threadId.
std::uint64_t worker_number(const std::string& title, std::size_t ordinal) {
  constexpr std::string_view kPrefix = "[worker ";
  if (ordinal == 0 || !title.starts_with(kPrefix)) return ordinal;
  return std::strtoull(title.c_str() + kPrefix.size(), nullptr, 10);
}

// The id and the thread under which a probe has recorded an isolate, or new ones.
std::pair<std::uint64_t, std::uint32_t> identify(trace::Spool& spool, std::uint32_t pid,
                                                 std::uint64_t worker) {
  const trace::RecordSet& isolates = spool.set("isolates");
  for (const trace::SpoolRecord& known : isolates.records) {
    if (known.open && known.pid == pid && known[isolates.field("worker")] == worker) {
      return {known[isolates.field("isolate")], known.tid};
    }
  }
  return {spool.new_id(), worker == 0 ? pid : worker};
}

}  // namespace

std::uint64_t Observer::check_size() {
  const double bytes = session_.heap_bytes();
  const double megabytes = bytes / (1 << 20);
  const double seconds = std::ceil(megabytes * kPauseSecondsPerMegabyte);
  if (bytes > static_cast<double>(options_.snapshot_limit_bytes)) {
    throw Refusal(fmt::format(
        "reading its heap of {0:.0f} MB would stop it for about {1} s, and take several times that "
        "memory: allow it with --snapshot-limit {2}",
        megabytes, seconds, std::ceil(megabytes * 1.2)));
  }
  check_memory(static_cast<std::uint64_t>(bytes));
  options_.tell(fmt::format("stopping {} for about {} s, to read its heap of {:.0f} MB", title(),
                            seconds, std::ceil(megabytes)));
  return static_cast<std::uint64_t>(bytes);
}

// A snapshot that the inspector has begun cannot be stopped.
void Observer::check_memory(std::uint64_t heap_bytes) {
  if (!process_ || options_.ignores_memory) return;
  constexpr std::uint64_t kBytesPerObject = 64;
  const Json large = session_.evaluate(R"(
    (globalThis.process?.getBuiltinModule?.('v8').getHeapSpaceStatistics() ?? [])
      .filter((space) => /^(?!code).*large_object_space$/.test(space.space_name))
      .reduce((sum, space) => sum + space.space_used_size, 0))");
  const std::uint64_t cost = heap::cost_of_snapshot(
      {heap_bytes, large.value("value", std::uint64_t{0}), heap_bytes / kBytesPerObject});
  const std::uint64_t room = heap::memory_room(std::to_string(*process_));
  if (cost <= room) return;
  throw Refusal(fmt::format(
      "reading its heap could take up to {} MB, and it may use only {} MB more: --ignore-memory "
      "takes the risk that it is killed",
      cost >> 20, room >> 20));
}

void Observer::glance() {
  check_size();
  std::string text;
  {
    const Halt halt(session_);
    text = take_snapshot(session_);
    glanced_at_ = record::now();
  }
  const Snapshot heap(text);
  for (const Object& object : heap.objects()) earlier_.push_back(object.id);
  std::ranges::sort(earlier_);
}

std::string Observer::record(trace::Spool& spool, std::size_t ordinal,
                             std::optional<ThreadId> known) {
  const std::uint64_t heap_bytes = check_size();
  const std::uint64_t asked_at = session_.busy_pause ? session_.busy_since : record::now();
  Halt halt(session_);
  const std::uint64_t now = record::now();
  const Snapshot heap(take_snapshot(session_));
  const Clock::duration budget =
      std::max<Clock::duration>(kLeastBudget, std::chrono::nanoseconds(record::now() - now));
  Agent agent(session_);
  Waits waits(heap, agent.is_node && halt.is_between_turns);
  const Placing placing = place_waits(session_, halt, heap, waits, budget);
  waits.link_modules();
  const heap::NodeNames names;
  const heap::Paths paths(heap, names, waits.for_paths(),
                          [&](const std::string& word) { return halt.spells(word); });
  waits.classify(paths);

  const std::uint64_t worker = worker_number(title(), ordinal);
  const auto [isolate, thread] = identify(spool, agent.pid, worker);
  Rows rows(spool, halt, known ? known->pid : agent.pid, known ? known->tid : thread);
  const auto since = [&](std::uint32_t node) {
    return std::ranges::binary_search(earlier_, node) ? glanced_at_ : now;
  };
  std::vector<Scope> scopes = running_tests(heap, waits);
  scopes.append_range(agent.requests);
  for (Scope& scope : scopes) {
    scope.id = rows.new_id();
    rows.add(Event::kRoot, scope.began.value_or(since(scope.objects[0])),
             {scope.id, isolate, word(scope.kind), 0, 0, rows.intern(scope.name)}, scope.text);
  }

  const std::vector<Wait*> order = arrange_waits(heap, waits, scopes, [&](const Wait& wait) {
    const Script* script = wait.position ? halt.script(wait.position->script) : nullptr;
    return script && script->author == trace::Origin::kUser;
  });
  for (Wait* wait : order) wait->id = rows.new_id();
  for (const Wait* wait : order) {
    std::vector<Halt::Frame> frames;
    if (wait->position) frames.emplace_back(*wait->position, std::string(wait->function->name));
    // What has no node of its own is as old as anything.
    rows.add(
        Event::kPromise,
        wait->node    ? since(wait->node->id)
        : glanced_at_ ? glanced_at_
                      : now,
        {wait->id, isolate, rows.stack(frames, wait->builtin), word(wait->kind), word(wait->state),
         wait->parent ? wait->parent->id : 0, wait->owner ? wait->owner->id : 0, word(wait->link),
         wait->scope, wait->is_outermost_call ? rows.location(frames[0]) : 0, wait->collected});
  }
  write_holders(heap, paths, order, agent, rows, isolate, now, budget);
  // Not before, or a timer that has fired since would seem to have been cleared.
  halt.resume();
  const std::uint64_t pause = record::now() - now;
  write_related_sources(halt, order, rows);

  // Between two microtasks, no frame is on the stack.
  const bool busy = !halt.busy_stack.empty() || (halt.runs_only_microtasks && waits.has_microtasks);
  const auto host = agent.is_node ? record::HostKind::kNode : record::HostKind::kEmbedder;
  rows.add(Event::kIsolate, now,
           {isolate, word(host), worker, word(record::PromiseMode::kWaits), 0, 0, 0, 0, 0,
            /*last_microtask=*/busy && halt.runs_only_microtasks ? now : 0, busy ? asked_at : 0});
  rows.add(Event::kCapture, now,
           {isolate, kSerial, word(busy ? record::Answer::kInterrupt : record::Answer::kTask),
            word(record::Snapshot::kTaken), rows.stack(halt.busy_stack), 0, /*loop_alive=*/1,
            heap_bytes, pause});
  rows.add(Event::kLook, now,
           {isolate, glanced_at_ ? now - glanced_at_ : 0, placing.by_likeness, placing.unplaced});
  return agent.folder;
}

}  // namespace borescope::inspector
