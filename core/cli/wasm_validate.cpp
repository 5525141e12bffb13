#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/cli/command.h"
#include "core/wasm/names.h"
#include "core/wasm/source/line_table.h"
#include "core/wasm/source/module_file.h"

namespace borescope::cli {
namespace {

struct Verdict {
  int status = kExitClean;
  std::optional<std::uint32_t> offset;
  std::string error;
  std::vector<std::string> warnings;
};

Verdict judge(const std::string& path) {
  Result<std::string> contents = wasm::read_module_contents(path);
  if (!contents) return {.status = kExitFailed, .error = contents.error().message};
  Result<std::string> bytes = wasm::to_binary(std::move(*contents), path);
  if (!bytes) return {.status = kExitFinding, .error = bytes.error().message};

  const auto module = wasm::decode_module(std::move(*bytes));
  if (!module) return {kExitFinding, module.error().offset, module.error().describe()};
  Verdict verdict{.warnings = wasm::Names(**module).warnings()};
  const wasm::LineTable lines = wasm::LineTable::load(**module, path);
  lines.read_all();
  std::ranges::copy(lines.warnings(), std::back_inserter(verdict.warnings));
  return verdict;
}

void print_json(const std::string& path, const Verdict& verdict) {
  using Json = nlohmann::ordered_json;
  const bool is_valid = verdict.status == kExitClean;
  const Json line = {{"file", path},
                     {"valid", is_valid},
                     {"offset", verdict.offset ? Json(*verdict.offset) : Json()},
                     {"error", is_valid ? Json() : Json(verdict.error)},
                     {"warnings", verdict.warnings}};
  fmt::println("{}", line.dump(-1, ' ', true, Json::error_handler_t::replace));
}

void print_text(const std::string& path, const Verdict& verdict) {
  if (verdict.status == kExitClean) {
    fmt::println("{}: valid", printable(path));
  } else if (verdict.offset) {
    fmt::println("{}: invalid at {}", printable(path), printable(verdict.error));
  } else if (verdict.status == kExitFinding) {
    fmt::println("{}", printable(verdict.error));
  }
  for (const std::string& warning : verdict.warnings) tell(path + ": warning: " + warning);
}

class WasmValidate : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{.names = "MODULE", .target = &paths_, .help = "Binary or text", .required = true},
            {.names = "--json", .target = &json_, .help = "Print one JSON line for each module"}};
  }

  Result<int> run() override {
    int status = kExitClean;
    for (const std::string& path : paths_) {
      const Verdict verdict = judge(path);
      (json_ ? print_json : print_text)(path, verdict);
      if (verdict.status == kExitFailed) tell(verdict.error);
      status = std::max(status, verdict.status);
    }
    return status;
  }

 private:
  std::vector<std::string> paths_;
  bool json_ = false;
};

const Registration<WasmValidate> registration("wasm validate",
                                              "Check modules, and say where each first goes wrong",
                                              "borescope wasm validate app.wasm add.wat");

}  // namespace
}  // namespace borescope::cli
