#include "core/diagnose/state.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "core/diagnose/format_one.h"
#include "core/diagnose/looks.h"
#include "core/diagnose/place_tables.h"
#include "core/record/spool_format.h"
#include "core/source/names.h"
#include "core/trace/json_cursor.h"
#include "core/trace/metadata.h"

namespace borescope::diagnose {
namespace {

void drop_undone_unrefs(std::vector<const Note*>& notes) {
  std::map<const Stack*, std::uint64_t> undone;
  for (const Note* note : only(notes, NoteKind::kTimerRef))
    undone[note->other_stack] += note->count;
  if (undone.empty()) return;
  std::erase_if(notes, [&](const Note* note) {
    return note->what == NoteKind::kTimerUnref && undone[note->stack] >= note->count;
  });
}

class StateReader {
 public:
  StateReader(std::string_view tables, State& state) : tables_(tables), state_(state) {}

  bool read() {
    read_places(tables_, state_);
    read_isolates();
    read_promises();
    read_notes("past");
    read_notes("notes");
    read_holders();
    read_roots();
    migrate_format_one(tables_, state_);
    read_captures();
    read_handles();
    read_work();
    read_looks(tables_, state_);
    return !tables_.damaged();
  }

 private:
  const Place* place(std::uint64_t id) const {
    const auto found = state_.places.find(id);
    return found == state_.places.end() ? nullptr : &found->second;
  }

  // Never null: an unknown stack has no frames.
  const Stack* stack(const Row& row, std::string_view field = "stack") {
    return &state_.stacks[row.id(field)];
  }

  Isolate* isolate(const Row& row) {
    const auto found = state_.isolates.find(row.id("isolate"));
    return found == state_.isolates.end() ? nullptr : &found->second;
  }

  Promise* promise(std::uint64_t id) { return state_.promise(id); }

  void read_isolates() {
    for (const auto& [_, code] : state_.scripts) {
      if (trace::origin_of(code.script.file) == trace::Origin::kUser)
        state_.own_scripts.push_back(&code);
    }
    std::set<std::uint64_t> exited;
    tables_.for_each_row("exits", [&](const Row& row) { exited.insert(row.id("pid")); });
    tables_.for_each_row("isolates", [&](const Row& row) {
      Isolate& isolate = state_.isolates[row.id("isolate")];
      isolate = {
          .pid = static_cast<std::uint32_t>(row.id("pid")),
          .tid = static_cast<std::uint32_t>(row.id("tid")),
          .is_node = row.fact<record::HostKind>("host") == record::HostKind::kNode,
          .worker = row.id("worker"),
          .tracks_promises = row.fact<record::PromiseMode>("promises") != record::PromiseMode::kOff,
          .entry = row.text("entry"),
          .ending = row.fact<IsolateEnding>("ending"),
          .exit_code = row.id("exit_code"),
          .pumps = row.id("pumps"),
          .last_pump = row.number("last_pump"),
          .last_microtask = row.number("last_microtask"),
          .call_began = row.number("call_began"),
          .call_thread = static_cast<std::uint32_t>(row.id("call_thread")),
          .policy = row.fact<record::MicrotaskPolicy>("policy"),
          .running = &state_.stacks[0],
          .seen_at = state_.time,
          .own_scripts = state_.own_scripts};
      const bool gone = exited.contains(isolate.pid) || state_.occasion == Occasion::kExit;
      if (!isolate.ended() && gone) isolate.ending = IsolateEnding::kDisposed;
      isolate.loop_alive = !isolate.ended();
    });
    tables_.for_each_row("countings", [&](const Row& row) {
      if (isolate(row)) isolate(row)->counting = row.fact<record::Counting>("state");
    });
  }

  void read_promises() {
    struct Links {
      std::uint64_t promise, parent, owner;
    };
    std::vector<Links> links;
    tables_.for_each_row("promise", [&](const Row& row) {
      const auto status = row.fact<Promise::Status>("state");
      // One that was resolved just before the capture has almost always settled.
      if (!isolate(row) || status == Promise::Status::kResolving ||
          status > Promise::Status::kAdopted)
        return;
      state_.promises.push_back({.id = row.id("promise"),
                                 .isolate = isolate(row),
                                 .stack = stack(row),
                                 .top_level = place(row.id("top_level")),
                                 .scope = row.id("scope"),
                                 .rounds = row.id("rounds"),
                                 .time = row.number("ts"),
                                 .kind = row.fact<Promise::Kind>("kind"),
                                 .status = status,
                                 .link = row.fact<Promise::Link>("link"),
                                 .collected = row.flag("collected")});
      links.push_back({row.id("promise"), row.id("parent"), row.id("owner")});
    });
    std::ranges::sort(state_.promises, {}, &Promise::id);
    std::ranges::sort(links, {}, &Links::promise);
    for (std::size_t index = 0; index < links.size(); ++index) {
      Promise& each = state_.promises[index];
      each.index = index;
      each.isolate->promises.push_back(&each);
      Promise* parent = promise(links[index].parent);
      Promise* owner = promise(links[index].owner);
      if ((each.parent = parent)) parent->derived.push_back(&each);
      if ((each.owner = owner) && each.link != Promise::Link::kNested)
        owner->owned.push_back(&each);
    }
    tables_.for_each_row("crowds", [&](const Row& row) {
      if (Promise* face = promise(row.id("promise"))) face->count += row.id("count");
    });
  }

  void read_notes(std::string_view table) {
    tables_.for_each_row(table, [&](const Row& row) {
      const Note& note = state_.notes.emplace_back(
          row.fact<NoteKind>("what"), row.text("subject"), row.text("name"), stack(row),
          stack(row, "other_stack"), row.id("count"), row.id("scope"), row.number("ts"));
      if (Promise* about = promise(row.id("promise"))) about->notes.push_back(&note);
      // A promise that is resolved without end may have been caught just as it seemed to settle.
      const bool is_the_isolates = row.id("promise") == 0 || note.what == NoteKind::kResolvedAgain;
      if (is_the_isolates && isolate(row)) isolate(row)->notes.push_back(&note);
    });
    for (Promise& about : state_.promises) {
      drop_undone_unrefs(about.notes);
      std::ranges::sort(about.notes, {}, &Note::time);
    }
    for (auto& [_, about] : state_.isolates) drop_undone_unrefs(about.notes);
  }

  void read_holders() {
    tables_.for_each_row("resolvers", [&](const Row& row) {
      Promise* held = promise(row.id("promise"));
      // The earliest was taken when a test was given up on, before its teardown.
      if (!held || (held->resolver && held->resolver->time < row.number("ts"))) return;
      held->resolver =
          &state_.resolvers.emplace_back(row.fact<Reach>("reach"), row.lines("path"),
                                         promise(row.id("waits_for")), row.number("ts"));
    });
    tables_.for_each_row("objects", [&](const Row& row) {
      const Object& object = state_.objects.emplace_back(
          row.fact<Relation>("relation"), row.fact<ObjectKind>("kind"),
          row.fact<ObjectState>("state"), row.flag("live"), row.flag("unref"), row.text("subject"),
          row.text("name"), stack(row), stack(row, "last_stack"), row.id("peer"), row.id("amount"),
          row.number("ts"));
      if (object.relation == Relation::kOpen && isolate(row)) {
        isolate(row)->connections.push_back(&object);
      }
      Promise* held = promise(row.id("promise"));
      if (!held || !held->resolver || held->resolver->time != object.time) return;
      if (object.relation == Relation::kHolder) {
        held->holder = &object;
      } else if (object.relation == Relation::kClients) {
        held->connection = &object;
      } else {
        held->stages.push_back(&object);
      }
    });
  }

  void read_roots() {
    tables_.for_each_row("roots", [&](const Row& row) {
      if (!isolate(row)) return;
      const std::string text = row.text("text");
      isolate(row)->roots.push_back(
          {row.fact<record::ScopeKind>("kind"), row.text("name") + (text.empty() ? "" : " " + text),
           row.id("scope"), promise(row.id("promise")), row.flag("abandoned"), row.number("ts")});
    });
  }

  void read_captures() {
    using record::kFirstSerialOfAHost;
    // An earlier dump says nothing about now.
    const bool asked = state_.occasion == Occasion::kStop || state_.occasion == Occasion::kDump;
    std::uint64_t last_request = 0;
    tables_.for_each_row("captures", [&](const Row& row) {
      if (row.id("serial") < kFirstSerialOfAHost)
        last_request = std::max(last_request, row.id("serial"));
    });
    std::map<std::uint32_t, std::uint64_t> serial_of_process;
    tables_.for_each_row("captures", [&](const Row& row) {
      Isolate* captured = isolate(row);
      if (!captured) return;
      const auto snapshot = row.fact<record::Snapshot>("snapshot");
      if (snapshot != record::Snapshot::kUnneeded) captured->snapshot = snapshot;
      captured->heap_bytes = std::max(captured->heap_bytes, row.id("heap_bytes"));
      const std::uint64_t serial = row.id("serial");
      const double time = row.number("ts");
      // What a host's own watchdog saw holds until the isolate moves on.
      const bool holds = serial < kFirstSerialOfAHost
                             ? asked && serial != 0 && serial == last_request
                             : time >= std::max({captured->call_began, captured->last_pump,
                                                 captured->last_microtask});
      const bool superseded = captured->answered && time < captured->seen_at;
      if ((!holds && row.fact<Answer>("answered") != Answer::kEnd) || superseded) return;
      if (holds) serial_of_process[captured->pid] = serial;
      captured->answered = row.fact<Answer>("answered");
      captured->running = stack(row);
      captured->in_drain = row.flag("reacting");
      captured->seen_at = time;
      if (captured->answered == Answer::kTask && captured->is_node) {
        captured->loop_alive = row.flag("loop_alive");
      }
    });
    tables_.for_each_row("native_stacks", [&](const Row& row) {
      if (row.id("serial") != serial_of_process[static_cast<std::uint32_t>(row.id("pid"))]) return;
      std::vector<std::string> frames = row.lines("frames");
      // A thread that answered from inside a pump is in the probe's own code.
      const auto probe = std::ranges::find_last_if(frames, [](const std::string& frame) {
        return frame.starts_with("borescope::probe::answer_capture") ||
               frame.contains("WakeTask::Run");
      });
      if (!probe.empty()) frames.erase(frames.begin(), probe.begin() + 1);
      std::erase_if(frames,
                    [](const std::string& frame) { return frame.starts_with("borescope::p"); });
      state_.native_stacks.push_back({static_cast<std::uint32_t>(row.id("pid")),
                                      static_cast<std::uint32_t>(row.id("thread")),
                                      std::move(frames)});
    });
  }

  void read_handles() {
    tables_.for_each_row("handles", [&](const Row& row) {
      // A test that was given up on leaves the rows of its own moment.
      if (!isolate(row) || isolate(row)->answered != Answer::kTask ||
          isolate(row)->seen_at != row.number("ts")) {
        return;
      }
      isolate(row)->handles.push_back({row.fact<record::HandleKind>("kind"), row.text("name"),
                                       stack(row), row.id("amount"), row.id("count"),
                                       row.number("age_us")});
    });
  }

  void read_work() {
    tables_.for_each_row("task.queued", [&](const Row& row) {
      if (!isolate(row) || row.fact<record::TaskKind>("kind") != record::TaskKind::kForeground)
        return;
      isolate(row)->queued_tasks.push_back(
          {row.id("task"), row.text("label"), row.id("job"), row.number("ts")});
    });
    tables_.for_each_row("wasm.job", [&](const Row& row) {
      const auto mode = row.fact<record::WasmMode>("mode");
      if (!isolate(row) || mode == record::WasmMode::kSync ||
          row.fact<record::WasmOutcome>("outcome") != record::WasmOutcome::kPending) {
        return;
      }
      const bool compiled =
          row.flag("compiled") && mode == record::WasmMode::kAsync && !isolate(row)->is_node &&
          !std::ranges::contains(isolate(row)->queued_tasks, row.id("job"), &QueuedTask::job);
      const WasmJob& job = state_.jobs.emplace_back(row.text("label"), row.id("job"), stack(row),
                                                    row.number("ts"), compiled);
      isolate(row)->jobs.push_back(&job);
      if (Promise* result = promise(row.id("promise"))) result->job = &job;
    });
    std::set<std::uint64_t> running_a_task;
    tables_.for_each_row("task.run", [&](const Row& row) { running_a_task.insert(row.id("tid")); });
    tables_.for_each_row("loop.pump", [&](const Row& row) {
      if (isolate(row) && row.fact<record::PumpWait>("wait") == record::PumpWait::kWaitForWork &&
          !running_a_task.contains(row.id("tid"))) {
        isolate(row)->parked_since = row.number("ts");
      }
    });
    tables_.for_each_row("script.run", [&](const Row& row) {
      if (isolate(row) && isolate(row)->call_began == 0)
        isolate(row)->call_began = row.number("ts");
    });
  }

  Tables tables_;
  State& state_;
};

Occasion occasion_of(std::string_view ending) {
  if (ending == "timeout" || ending == "interrupted") return Occasion::kStop;
  if (ending == "dump") return Occasion::kDump;
  return ending == "exit" ? Occasion::kExit : Occasion::kUnknown;
}

}  // namespace

Promise* State::promise(std::uint64_t id) {
  const auto found = std::ranges::lower_bound(promises, id, {}, &Promise::id);
  return found == promises.end() || found->id != id ? nullptr : &*found;
}

Location State::location_of(source::Node node) const {
  for (const auto& [_, code] : scripts) {
    if (code.owns(node)) return code.location_at(source::focus_of(node).start());
  }
  return {};
}

Result<State> State::read(std::string_view metadata) {
  State state;
  std::string_view tables;
  nlohmann::json facts = nlohmann::json::object();
  trace::JsonCursor cursor(metadata);
  const bool well_formed = metadata.empty() || cursor.object([&](std::string_view key) {
    std::string_view value;
    if (!cursor.value(value)) return false;
    if (key == "tables") tables = value;
    if (key == "dropped_events") state.dropped_events = trace::dropped_events_in(value);
    if (key == "run" || key == "limits") {
      facts[key] = nlohmann::json::parse(value, nullptr, /*allow_exceptions=*/false);
    }
    return true;
  });
  try {
    const nlohmann::json run = facts.value("run", nlohmann::json::object());
    state.occasion = occasion_of(run.value("ending", ""));
    state.failed = run.value("status", 0.0) != 0;
    state.complete = run.value("complete", true);
    state.time = run.value("state_at", 0.0);
    state.folder = run.value("folder", "");
    state.limits = facts.value("limits", state.limits);
  } catch (const nlohmann::json::exception&) {
    return failure("its metadata is damaged");
  }
  if (!well_formed || !StateReader(tables, state).read()) return failure("its metadata is damaged");
  return state;
}

}  // namespace borescope::diagnose
