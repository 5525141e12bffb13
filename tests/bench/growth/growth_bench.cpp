// Whether cost grows faster than the job: each case is timed beside a smaller or a plainer twin.

#include <cmath>

#include "tests/bench/tracing/sections.h"

namespace borescope::testing {
namespace {

constexpr int kRounds = 3;

// The best round, which must end well and say `expected`.
double seconds_of(const Words& arguments, const std::string& expected) {
  double least = HUGE_VAL;
  for (int round = 0; round < kRounds; ++round) {
    const Outcome outcome = run_borescope(arguments);
    if (outcome.status != 0 || !(outcome.out + outcome.err).contains(expected)) {
      throw std::runtime_error(arguments.back() + " went wrong: " + outcome.out + outcome.err);
    }
    least = std::min(least, outcome.seconds);
  }
  return least;
}

double seconds_to_report(const std::string& program) {
  const Scratch scratch;
  return seconds_of({"run", "-o", scratch.path("trace.json"), scratch.write("main.cjs", program)},
                    "stuck here");
}

void compare(std::string_view what, double seconds, double twin, double target) {
  fmt::println("{}: {:.2f} s beside {:.2f} s, ratio {:.2f} (target: at most {})", what, seconds,
               twin, seconds / twin, target);
}

// One line, with a hung call after each 50 KB of code.
std::string bundle_of(int calls, std::string_view greeting) {
  std::string text = fmt::format("globalThis.greeting='{}';", greeting);
  for (int call = 0; call < calls; ++call) {
    text += fmt::format("function module{}(){{", call);
    for (int filler = 0; filler < 1000; ++filler) {
      text += fmt::format("function f{:03}_{:03}(a,b){{return a.length>b?a[b]:b+1}}", call, filler);
    }
    text +=
        fmt::format("}}async function hang{0}(){{await new Promise(()=>{{}})}}hang{0}();", call);
  }
  return text;
}

void bundle() {
  const double accented = seconds_to_report(bundle_of(200, "café"));
  compare("a 10 MB line with 200 hung calls, and a tenth of it", accented,
          seconds_to_report(bundle_of(20, "café")), 12);
  compare("that line with one é, and with none", accented,
          seconds_to_report(bundle_of(200, "cafe")), 1.2);
}

std::string function_with(int sites) {
  std::string text =
      "const wait = async () => { await new Promise(() => {}); };\n"
      "async function main() {\n  const waits = [];\n";
  for (int site = 0; site < sites; ++site) text += "  waits.push(wait());\n";
  return text + "  await Promise.all(waits);\n}\nmain();\n";
}

void sites() {
  compare("20,000 call sites in one function, and 2,000", seconds_to_report(function_with(20'000)),
          seconds_to_report(function_with(2'000)), 12);
}

void snapshot() {
  const Scratch scratch;
  const std::string program = scratch.write("main.cjs", R"(
    globalThis.kept = Array.from({length: 1.2e6}, (_, id) => ({id, half: id / 2}));
    (async () => { await new Promise((resolve) => (globalThis.gate = {resolve})); })();)");
  for (const char* option : {"--no-snapshot", "--snapshot-limit=4096"}) {
    const Outcome outcome =
        run_borescope({"run", option, "-o", scratch.path("trace.json"), program});
    fmt::println("an array of 1.2 million small objects, {}: {:.1f} s and {} MB; held_by {}",
                 option, outcome.seconds, outcome.peak_kilobytes >> 10,
                 why(scratch.path("trace.json"))["findings"].at(0)["held_by"].dump());
  }
}

struct WasmSeconds {
  double record;
  double replay;
};

WasmSeconds instances_with(int pages) {
  const Scratch scratch;
  const std::string text = fmt::format(
      R"((module (memory (export "memory") {}) (func (export "touch") (i32.store (i32.const 0) (i32.const 1)))))",
      pages);
  const std::string module = scratch.path("module.wasm");
  run({"wat2wasm", scratch.write("module.wat", text), "-o", module});
  const std::string program = scratch.write("main.cjs", R"(
    const compiled = new WebAssembly.Module(require('node:fs').readFileSync(process.argv[2]));
    for (let count = 0; count < 20; count++) new WebAssembly.Instance(compiled).exports.touch();)");
  const std::string trace = scratch.path("trace.json");
  return {seconds_of({"run", "--wasm", "-o", trace, program, module}, "wrote"),
          seconds_of({"replay", "--json", trace}, R"("instances":20)")};
}

void memory() {
  const WasmSeconds large = instances_with(16'384);
  const WasmSeconds small = instances_with(1);
  fmt::println("20 instances with 1 GiB of untouched memory, and with one page:");
  fmt::println("  record {:.2f} s beside {:.2f} s, replay {:.2f} s beside {:.2f} s", large.record,
               small.record, large.replay, small.replay);
}

}  // namespace
}  // namespace borescope::testing

int main(int count, char** arguments) {
  using namespace borescope::testing;
  run_sections({{"bundle", bundle}, {"sites", sites}, {"snapshot", snapshot}, {"memory", memory}},
               {arguments + 1, arguments + count});
}
