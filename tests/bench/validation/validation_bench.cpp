// Validation speed on real modules, beside single-threaded V8. Both sides copy the bytes first.

#include <ctime>

#include "core/wasm/decoder.h"
#include "tests/support/support.h"

namespace borescope {
namespace {

constexpr int kRounds = 5;
constexpr int kTurns = 8;
constexpr std::array kModules = {
    "pyodide/pyodide.asm.wasm",         "wasm-vips/lib/vips.wasm",
    "@resvg/resvg-wasm/index_bg.wasm",  "sql.js/dist/sql-wasm.wasm",
    "@wasm-fmt/dart_fmt/dart_fmt.wasm",
};

double our_seconds(const std::string& bytes) {
  std::clock_t least = std::numeric_limits<std::clock_t>::max();
  for (int round = 0; round < kRounds; ++round) {
    const std::clock_t before = std::clock();
    if (!wasm::decode_module(bytes)) throw std::runtime_error("the module is not valid");
    least = std::min(least, std::clock() - before);
  }
  return static_cast<double>(least) / CLOCKS_PER_SEC;
}

double v8_seconds(const std::string& path) {
  const testing::Outcome outcome = testing::run(
      {"node", "--single-threaded", testing::source_path("tests/bench/validation/validate.mjs"),
       path, std::to_string(kRounds)});
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return std::stod(outcome.out);
}

}  // namespace
}  // namespace borescope

int main() {
  using namespace borescope;
  fmt::println("{:<34}{:>8}{:>12}{:>10}{:>12}", "module", "MB", "ours MB/s", "V8 MB/s", "times V8");
  for (const std::string name : kModules) {
    const std::string path = testing::source_path("tests/node_modules/" + name);
    const std::string bytes = testing::contents(path);
    const double megabytes = static_cast<double>(bytes.size()) / 1e6;
    double ours = our_seconds(bytes);
    double theirs = v8_seconds(path);
    // Taking turns gives both sides the same share of a machine's slow spells.
    for (int turn = 1; turn < kTurns; ++turn) {
      ours = std::min(ours, our_seconds(bytes));
      theirs = std::min(theirs, v8_seconds(path));
    }
    fmt::println("{:<34}{:>8.1f}{:>12.0f}{:>10.0f}{:>12.2f}", name, megabytes, megabytes / ours,
                 megabytes / theirs, theirs / ours);
  }
}
