#include "core/replay/program.h"

#include <filesystem>
#include <fstream>

#include "core/replay/recorded_program.h"
#include "core/replay/standalone/run_trace.h"
#include "core/wasm/source/module_file.h"

namespace borescope::replay {
namespace {

// A pipe can be read only once, so it is taken for a module, as is a file that cannot be read.
bool is_trace(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return false;
  std::string start(4096, '\0');
  std::ifstream file(path, std::ios::binary);
  start.resize(file.read(start.data(), static_cast<std::streamsize>(start.size())).gcount());
  return !start.empty() && !wasm::looks_like_module(start) && !path.ends_with(".wasm") &&
         !path.ends_with(".wat");
}

std::unexpected<Error> not_recorded(const std::string& path) {
  return failure(path + " was not made by `borescope run --wasm`, so it has no calls to choose");
}

bool chooses_call(const ReplayChoice& choice) {
  return choice.instance || choice.call;
}

Result<Program> open_trace(const std::string& path, const ReplayChoice& choice) {
  const Result<TraceText> text = TraceText::load(path);
  if (!text) return std::unexpected(text.error());
  if (is_run_trace(text->metadata)) {
    return chooses_call(choice) ? not_recorded(path) : open_run_trace(text->metadata);
  }
  return RecordedTrace::parse(*text)
      .and_then([&](const RecordedTrace& trace) { return open_recording(trace, choice); })
      .transform_error([&](const Error& error) { return Error{path + ": " + error.message}; });
}

}  // namespace

Result<std::shared_ptr<const ModuleSymbols>> load_symbols(const std::string& path) {
  auto module = wasm::load_module(path);
  if (!module) return std::unexpected(module.error());
  return std::make_shared<ModuleSymbols>(std::move(*module), std::filesystem::path(path).filename(),
                                         path);
}

Result<Program> open_program(const std::string& path, const Invocation& invocation,
                             const ReplayChoice& choice) {
  if (std::error_code error; !choice.source_folder.empty() &&
                             !std::filesystem::is_directory(choice.source_folder, error)) {
    return failure(choice.source_folder + " is not a folder");
  }
  if (!is_trace(path)) {
    if (chooses_call(choice)) return not_recorded(path);
    return load_symbols(path).and_then(
        [&](const auto& module) { return open_module(module, invocation); });
  }
  if (!invocation.function.empty() || !invocation.command_line.empty() ||
      !invocation.environment.empty()) {
    return failure(path + " is a trace, which runs as it was recorded and takes no arguments");
  }
  return open_trace(path, choice);
}

Result<Program> open_module(std::shared_ptr<const ModuleSymbols> module,
                            const Invocation& invocation) {
  return ModuleHost::create(std::move(module), invocation,
                            OutsideWorld(OutsideWorld::Mode::kLogging))
      .transform(to_program);
}

}  // namespace borescope::replay
