#include "core/diagnose/state.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "core/diagnose/table.h"
#include "core/record/spool_format.h"
#include "core/trace/json_cursor.h"

namespace borescope::diagnose {
namespace {

std::vector<std::string> lines_of(const std::string& text) {
  return text | std::views::split('\n') | std::ranges::to<std::vector<std::string>>();
}

class StateReader {
 public:
  StateReader(std::string_view tables, State& state) : tables_(tables), state_(state) {}

  bool read() {
    read_places();
    read_isolates();
    read_promises();
    read_notes_and_holders();
    read_captures();
    read_work();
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

  Promise* promise(std::uint64_t id) {
    const auto found = std::ranges::lower_bound(state_.promises, id, {}, &Promise::id);
    return found == state_.promises.end() || found->id != id ? nullptr : &*found;
  }

  void read_places() {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> awaits;
    tables_.for_each_row("locations", [&](const Row& row) {
      const auto small = [&](std::string_view field) {
        return static_cast<std::uint32_t>(row.id(field));
      };
      state_.places[row.id("location")] = {
          .location = {row.text("file"), small("line"), small("column"), row.text("function"),
                       row.choice<Location::Origin>("origin", {"user", "library", "runtime"}),
                       row.text("excerpt"), small("excerpt_line"), small("excerpt_column")},
          .script = row.text("script"),
          .word = row.text("word"),
          .awaited = row.flag("awaited"),
          .chained = row.flag("chained"),
          .loop = row.text("loop"),
          .mid_round = row.flag("mid_round"),
          .work_follows = row.flag("work_follows"),
          .empty_executor = row.flag("empty_executor")};
      awaits.emplace_back(row.id("location"), row.id("await_at"));
    });
    for (const auto& [operand, keyword] : awaits) state_.places[operand].await = place(keyword);
    tables_.for_each_row("stacks", [&](const Row& row) {
      Stack& stack = state_.stacks[row.id("stack")];
      for (const std::uint64_t frame : row.ids("frames")) {
        if (place(frame)) stack.frames.push_back(place(frame));
      }
    });
  }

  void read_isolates() {
    std::set<std::uint64_t> exited;
    tables_.for_each_row("exits", [&](const Row& row) { exited.insert(row.id("pid")); });
    tables_.for_each_row("isolates", [&](const Row& row) {
      Isolate& isolate = state_.isolates[row.id("isolate")];
      isolate = {.pid = static_cast<std::uint32_t>(row.id("pid")),
                 .tid = static_cast<std::uint32_t>(row.id("tid")),
                 .is_node = row.text("host") == "node",
                 .worker = row.id("worker"),
                 .tracks_promises = row.text("promises") != "off",
                 .entry = row.text("entry"),
                 .ending = row.text("ending"),
                 .exit_code = row.id("exit_code"),
                 .pumps = row.id("pumps"),
                 .last_pump = row.number("last_pump"),
                 .last_microtask = row.number("last_microtask"),
                 .call_began = row.number("call_began"),
                 .call_thread = static_cast<std::uint32_t>(row.id("call_thread")),
                 .policy = row.text("policy"),
                 .running = &state_.stacks[0],
                 .seen_at = state_.time};
      const bool gone = exited.contains(isolate.pid) || state_.run_ending == "exit";
      if (!isolate.ended() && gone) isolate.ending = "disposed";
      isolate.loop_alive = !isolate.ended();
    });
  }

  void read_promises() {
    struct Links {
      std::uint64_t promise, parent, owner;
    };
    std::vector<Links> links;
    tables_.for_each_row("promise", [&](const Row& row) {
      const auto status = row.choice<int>(
          "state", {"pending", "running", "resolving", "adopted", "fulfilled", "rejected"});
      // One that was resolved just before the capture has almost always settled.
      if (!isolate(row) || status == 2 || status > 3) return;
      state_.promises.push_back(
          {.id = row.id("promise"),
           .isolate = isolate(row),
           .stack = stack(row),
           .top_level = place(row.id("top_level")),
           .scope = row.id("scope"),
           .rounds = row.id("rounds"),
           .time = row.number("ts"),
           .kind = row.choice<Promise::Kind>(
               "kind", {"made", "native", "async", "then", "await", "module"}),
           .status = static_cast<Promise::Status>(status),
           .link = row.choice<Promise::Link>(
               "link", {"none", "await", "member", "adoption", "executor", "nested"}),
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
  }

  void read_notes_and_holders() {
    tables_.for_each_row("notes", [&](const Row& row) {
      const Note& note = state_.notes.emplace_back(
          row.text("what"), row.text("subject"), row.text("name"), stack(row),
          stack(row, "other_stack"), row.id("count"), row.number("ts"));
      if (Promise* about = promise(row.id("promise"))) about->notes.push_back(&note);
      if (row.id("promise") == 0 && isolate(row)) isolate(row)->notes.push_back(&note);
    });
    for (Promise& about : state_.promises) std::ranges::stable_sort(about.notes, {}, &Note::time);
    tables_.for_each_row("holders", [&](const Row& row) {
      Promise* held = promise(row.id("promise"));
      // The earliest was taken when a test was given up on, before its teardown.
      if (!held || (held->holder && held->holder->time < row.number("ts"))) return;
      held->holder = &state_.holders.emplace_back(
          row.text("reach"), lines_of(row.text("path")), promise(row.id("waits_for")),
          row.text("kind"), row.flag("live"), row.text("subject"), row.text("detail"), stack(row),
          row.id("peer"), row.number("ts"));
    });
    tables_.for_each_row("roots", [&](const Row& row) {
      if (!isolate(row)) return;
      const std::string text = row.text("text");
      isolate(row)->roots.push_back(
          {row.text("kind"), row.text("name") + (text.empty() ? "" : " " + text), row.id("scope"),
           promise(row.id("promise")), row.flag("abandoned"), row.number("ts")});
    });
  }

  void read_captures() {
    using record::kFirstSerialOfAHost;
    // An earlier dump says nothing about now.
    const bool asked = state_.run_ending == "timeout" || state_.run_ending == "interrupted" ||
                       state_.run_ending == "dump";
    std::uint64_t last_request = 0;
    tables_.for_each_row("captures", [&](const Row& row) {
      if (row.id("serial") < kFirstSerialOfAHost)
        last_request = std::max(last_request, row.id("serial"));
    });
    std::map<std::uint32_t, std::uint64_t> serial_of_process;
    tables_.for_each_row("captures", [&](const Row& row) {
      Isolate* captured = isolate(row);
      if (!captured) return;
      const std::string snapshot = row.text("snapshot");
      if (captured->snapshot.empty() || snapshot != "unneeded") captured->snapshot = snapshot;
      captured->heap_bytes = std::max(captured->heap_bytes, row.id("heap_bytes"));
      const std::uint64_t serial = row.id("serial");
      const double time = row.number("ts");
      // What a host's own watchdog saw holds until the isolate moves on.
      const bool holds = serial < kFirstSerialOfAHost
                             ? asked && serial != 0 && serial == last_request
                             : time >= std::max({captured->call_began, captured->last_pump,
                                                 captured->last_microtask});
      const bool superseded = !captured->answered.empty() && time < captured->seen_at;
      if ((!holds && row.text("answered") != "end") || superseded) return;
      if (holds) serial_of_process[captured->pid] = serial;
      captured->answered = row.text("answered");
      captured->running = stack(row);
      captured->in_drain = row.flag("reacting");
      captured->seen_at = time;
      if (captured->answered == "task" && captured->is_node) {
        captured->loop_alive = row.flag("loop_alive");
      }
    });
    tables_.for_each_row("native_stacks", [&](const Row& row) {
      if (row.id("serial") != serial_of_process[static_cast<std::uint32_t>(row.id("pid"))]) return;
      std::vector<std::string> frames = lines_of(row.text("frames"));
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

  void read_work() {
    tables_.for_each_row("task.queued", [&](const Row& row) {
      if (!isolate(row) || row.text("kind") != "foreground") return;
      isolate(row)->queued_tasks.push_back(
          {row.id("task"), row.text("label"), row.id("job"), row.number("ts")});
    });
    tables_.for_each_row("wasm.job", [&](const Row& row) {
      if (!isolate(row) || row.text("outcome") != "pending" || row.text("mode") == "sync") return;
      const bool compiled =
          row.flag("compiled") && row.text("mode") == "async" && !isolate(row)->is_node &&
          !std::ranges::contains(isolate(row)->queued_tasks, row.id("job"), &QueuedTask::job);
      const WasmJob& job = state_.jobs.emplace_back(row.text("label"), row.id("job"), stack(row),
                                                    row.number("ts"), compiled);
      isolate(row)->jobs.push_back(&job);
      if (Promise* result = promise(row.id("promise"))) result->job = &job;
    });
    std::set<std::uint64_t> running_a_task;
    tables_.for_each_row("task.run", [&](const Row& row) { running_a_task.insert(row.id("tid")); });
    tables_.for_each_row("loop.pump", [&](const Row& row) {
      if (isolate(row) && row.text("wait") == "kWaitForWork" &&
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

}  // namespace

const Place* Stack::user_frame() const {
  const auto found = std::ranges::find_if(frames, &Place::is_user);
  return found == frames.end() ? nullptr : *found;
}

const Place* Stack::best_frame() const {
  const auto best = std::ranges::min_element(
      frames, {}, [](const Place* frame) { return frame->location.origin; });
  return best == frames.end() ? nullptr : *best;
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
    if (key == "run" || key == "limits" || key == "dropped_events") {
      facts[key] = nlohmann::json::parse(value, nullptr, /*allow_exceptions=*/false);
    }
    return true;
  });
  try {
    const nlohmann::json run = facts.value("run", nlohmann::json::object());
    state.run_ending = run.value("ending", "unknown");
    state.complete = run.value("complete", true);
    state.time = run.value("state_at", 0.0);
    state.folder = run.value("folder", "");
    state.limits = facts.value("limits", state.limits);
    state.dropped_events =
        static_cast<std::uint64_t>(std::clamp(facts.value("dropped_events", 0.0), 0.0, 1e18));
  } catch (const nlohmann::json::exception&) {
    return failure("its metadata is damaged");
  }
  if (!well_formed || !StateReader(tables, state).read()) return failure("its metadata is damaged");
  return state;
}

}  // namespace borescope::diagnose
