#include "core/replay/recorded_program.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/replay/playback/playback.h"
#include "core/replay/playback/player.h"

namespace borescope::replay {
namespace {

// The largest first, since that is where an offset or an index counts by default.
Symbols symbols_of(const DecodedModules& decoded, const std::string& source_folder) {
  std::vector<std::pair<std::string, DecodedModules::mapped_type>> modules(decoded.begin(),
                                                                           decoded.end());
  std::ranges::stable_sort(modules, std::greater(),
                           [](const auto& each) { return each.second->bytes.size(); });
  Symbols symbols;
  for (const auto& [name, module] : modules) {
    symbols.add(module, name, source_folder.empty() ? "" : source_folder + "/" + name);
  }
  return symbols;
}

// Emscripten's C library gives up through these, and its JavaScript then throws.
bool is_abort(const wasm::Import* import) {
  constexpr std::string_view kNames[] = {"__assert_fail", "_abort_js", "abort"};
  return import != nullptr && std::ranges::contains(kNames, import->name);
}

// The one that ended the program, or else the last trap or abort.
std::optional<Recording::FailedCall> choose_failure(const RecordedTrace& trace,
                                                    const Recording& recording,
                                                    DecodedModules& decoded) {
  if (recording.fatal_call) return recording.fatal_call;
  std::optional<Recording::FailedCall> last = recording.last_trap;
  for (const auto& [import, call] : recording.last_throw_by_import) {
    const auto [instance, function] = import;
    if (instance >= recording.instances.size() || (last && last->position > call.position))
      continue;
    const auto module = decode_once(trace, recording.instances[instance].module, decoded);
    if (module && is_abort((*module)->find_import(wasm::ExternalKind::kFunction, function))) {
      last = call;
    }
  }
  return last;
}

std::vector<std::string> notes_on(const RecordedTrace& trace, const Recording& recording,
                                  bool has_failure) {
  constexpr std::size_t kMostThreadsNamed = 4;
  std::vector<std::string> notes = trace.skipped;
  if (recording.ends_in_wasm) {
    notes.push_back(
        fmt::format("the recording ends inside a call, and steps past that point are not checked; "
                    "--call {} opens its last call",
                    recording.calls - 1));
  }
  if (recording.last_call_threw && !has_failure) {
    notes.emplace_back("the last call ended with an exception: `goto end` shows where");
  }
  std::size_t others = 0;
  for (const Recording& other : trace.recordings) {
    if (&other == &recording || other.calls == 0 || other.instances.empty()) continue;
    if (++others > kMostThreadsNamed) continue;
    notes.push_back(fmt::format("another thread ran Wasm too: open it with --instance {}",
                                other.instances.front().id));
  }
  if (others > kMostThreadsNamed) {
    notes.push_back(fmt::format("so did {} more: a wasm.call slice names its instance",
                                others - kMostThreadsNamed));
  }
  return notes;
}

// What the threads of one replay have in common.
struct Modules {
  DecodedModules decoded;
  Symbols symbols;
  std::vector<std::uint64_t> sharing_threads;
  std::optional<RecordedTrace> trace;  // If there are any.
};

Result<std::shared_ptr<Modules>> load_modules(const RecordedTrace& trace, const Recording& own,
                                              const std::string& source_folder) {
  auto modules = std::make_shared<Modules>();
  for (const Recording& each : trace.recordings) {
    const bool shares = own.has_shared_memory && each.has_shared_memory && each.pid == own.pid &&
                        !each.instances.empty();
    if (shares) modules->sharing_threads.push_back(each.instances.front().id);
    if (!shares && &each != &own) continue;
    for (const Recording::Instance& instance : each.instances) {
      const auto module = decode_once(trace, instance.module, modules->decoded);
      if (!module) return std::unexpected(module.error());
    }
  }
  modules->symbols = symbols_of(modules->decoded, source_folder);
  if (!modules->sharing_threads.empty()) modules->trace = trace;
  return modules;
}

Result<Program> open_thread(const RecordedTrace& trace, const Recording& recording,
                            const std::shared_ptr<Modules>& modules, bool bounded) {
  PlayerOptions options{.enters_unfinished = !bounded};
  std::shared_ptr<RecordedFailure> recorded_failure;
  if (const auto failed = choose_failure(trace, recording, modules->decoded)) {
    recorded_failure = std::make_shared<RecordedFailure>();
    if (recording.fatal_call) recorded_failure->uncaught_error = failed->message;
    options.failure_position = failed->position;
    options.note_failure = [=](const interp::Trap& cause) { recorded_failure->cause = cause; };
  }
  auto player = make_player(trace, recording, options, modules->decoded);
  if (!player) return std::unexpected(player.error());

  Program program{.symbols = modules->symbols,
                  .opens_at_trap = recorded_failure != nullptr,
                  .notes = notes_on(trace, recording, recorded_failure != nullptr),
                  .failure = recorded_failure};
  if (modules->trace) {
    const auto open = [modules](std::uint64_t thread, bool is_bounded) {
      return choose_recording(*modules->trace, thread).and_then([&](const Recording* other) {
        return open_thread(*modules->trace, *other, modules, is_bounded);
      });
    };
    program.threads = {
        recording.instances.front().id, modules->sharing_threads, open,
        [own = player->get()] { return own->time() * recording::kNanosecondsPerTick; }};
  }
  program.host = std::move(*player);
  return program;
}

}  // namespace

Result<Program> open_recording(const RecordedTrace& trace, const ReplayChoice& choice) {
  const Result<const Recording*> chosen = choose_recording(trace, choice.instance);
  if (!chosen) return std::unexpected(chosen.error());
  const Recording& recording = **chosen;
  Result<Program> program =
      load_modules(trace, recording, choice.source_folder).and_then([&](const auto& modules) {
        return open_thread(trace, recording, modules, /*bounded=*/false);
      });
  if (!program) return program;
  if (choice.call) {
    const Result<std::uint64_t> step = first_step_of_call(trace, recording, *choice.call);
    if (!step) return std::unexpected(step.error());
    program->first_step = *step;
    program->opens_at_trap = false;
  }
  return program;
}

Result<StepRange> write_replay_trace(trace::TraceWriter& writer, const RecordedTrace& trace,
                                     const ReplayChoice& choice, StepRange range) {
  const Result<const Recording*> chosen = choose_recording(trace, choice.instance);
  if (!chosen) return std::unexpected(chosen.error());
  const Recording& recording = **chosen;
  DecodedModules decoded;
  const auto player = make_player(trace, recording, {}, decoded);
  if (!player) return std::unexpected(player.error());
  interp::Store store;
  interp::Thread thread(store, **player);

  writer.name_process(1, "replay of " + recording.name);
  writer.name_thread(1, 1, "Wasm steps");
  const StepRange written =
      write_step_events(writer, store, thread, symbols_of(decoded, ""), range);
  if (written.from >= written.to) {
    return failure(
        fmt::format("the range holds no step: the replay ends after {}", thread.steps()));
  }
  writer.begin_metadata(
      {fmt::format("The timeline shows steps {} to {}. The debugger reaches them all.",
                   written.from, written.to)},
      0);
  for (const auto& [name, module] : decoded) writer.attach(name, 1, module->bytes);
  writer.attach(recording.name, 1, *recording.log);
  writer.finish();
  return written;
}

}  // namespace borescope::replay
