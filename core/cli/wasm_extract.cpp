#include <fmt/format.h>

#include <filesystem>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/cli/command.h"
#include "core/replay/playback/recorded_trace.h"

namespace borescope::cli {
namespace {

class WasmExtract : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{.names = "TRACE", .target = &path_, .help = "Made by run --wasm", .required = true},
            {.names = "-o,--output",
             .target = &folder_,
             .help = "Where to write them, if not here",
             .value_name = "FOLDER"}};
  }

  Result<int> run() override {
    // A damaged log should not keep anyone from the modules.
    const auto trace = replay::RecordedTrace::load(path_, replay::RecordedTrace::Parts::kModules);
    if (!trace) return std::unexpected(trace.error());
    if (trace->modules.empty()) {
      return failure(path_ + " holds no Wasm module; make one with `borescope run --wasm`");
    }
    std::error_code error;
    if (!folder_.empty()) std::filesystem::create_directories(folder_, error);
    if (error) return failure(fmt::format("cannot make {}: {}", folder_, error.message()));

    for (const auto& [name, bytes] : trace->modules) {
      const std::string path = std::filesystem::path(folder_) / name;
      Result<OutputFile> file = OutputFile::create(path);
      if (!file) return std::unexpected(file.error());
      file->write(bytes);
      if (const Result<> saved = file->commit(); !saved) return std::unexpected(saved.error());
      fmt::println("{}", printable(path));
    }
    return kExitClean;
  }

 private:
  std::string path_;
  std::string folder_;
};

const Registration<WasmExtract> registration("wasm extract", "Write out the modules of a trace",
                                             "borescope wasm extract trace.json -o modules");

}  // namespace
}  // namespace borescope::cli
