// What debugging in the source language costs, in whole runs of `borescope step`.

#include "tests/bench/stepper/source_bench.h"

#include <fmt/format.h>

#include <stdexcept>

#include "core/wasm/source/module_file.h"
#include "tests/support/support.h"

namespace borescope {
namespace {

constexpr std::string_view kCounter = R"(struct account { int id; int balance; } accounts[8];
void pay(struct account* account, int round) {
  account->balance += round;
}
int main(void) {
  for (int round = 0; round <= ROUNDS; round++) pay(&accounts[round % 8], round);
})";

double seconds_of(const testing::Scratch& scratch, const std::vector<std::string>& command,
                  std::string_view answer = {}) {
  const testing::Outcome outcome = testing::run(command, {.folder = scratch.folder()});
  if (outcome.status != 0 || !outcome.out.contains(answer)) {
    throw std::runtime_error(command[0] + " failed: " + outcome.out + outcome.err);
  }
  return outcome.seconds;
}

// One compilation unit with many types, functions and variables.
std::string large_unit() {
  constexpr int kFunctions = 4000;
  std::string text;
  for (int index = 0; index < kFunctions; ++index) {
    text += fmt::format(
        "struct s{0} {{ int a, b, c, d, e, f, g, h; struct s{0}* next; }};\n"
        "__attribute__((used)) static int f{0}(struct s{0}* p, int n) {{\n"
        "  int x = p->a, y = p->b, z = n;\n  return x + y + z;\n}}\n",
        index);
  }
  return text;
}

}  // namespace

void measure_conditional_breakpoint() {
  const testing::Scratch scratch;
  scratch.write("pay.c", kCounter);
  const auto point = [](int hits) {
    return fmt::format("break pay if account->id == 0 && round == {}", hits);
  };
  constexpr int kHits = 1'000'000;
  seconds_of(scratch, {"clang", "--target=wasm32", "-g", "-nostdlib", "-Wl,--no-entry,--export-all",
                       fmt::format("-DROUNDS={}", kHits), "pay.c", "-o", "pay.wasm"});
  const auto ours = [&](const std::vector<std::string>& commands, std::string_view answer) {
    std::vector<std::string> command = {
        testing::build_path("bin/borescope"), "step", "pay.wasm", "--invoke", "main", "0", "0"};
    for (const std::string& each : commands) command.insert(command.end(), {"-e", each});
    return seconds_of(scratch, command, answer);
  };
  const double forwards = ours({point(kHits), "c", "p round"}, fmt::format("\n{}\n", kHits));
  const double backwards = ours({"goto end", point(0), "rc", "p round"}, "\n0\n");
  fmt::print(
      "A conditional breakpoint, hit {} times\n  {:.2f} s forwards, {:.2f} s backwards (target "
      "2)\n",
      kHits, forwards, backwards);

  if (testing::run({"sh", "-c", "command -v gdb"}).status != 0) return;
  constexpr int kNativeHits = 20'000;
  seconds_of(scratch,
             {"clang", "-g", fmt::format("-DROUNDS={}", kNativeHits), "pay.c", "-o", "pay"});
  const auto gdbs = [&](int hits) {
    return seconds_of(scratch, {"gdb", "-batch", "-nx", "-ex", point(hits), "-ex", "run", "pay"},
                      fmt::format("round={})", hits));
  };
  const double theirs = (gdbs(kNativeHits) - gdbs(0)) * kHits / kNativeHits;
  fmt::print("  gdb on the native program, scaled from {} hits: {:.0f} s, {:.0f} times as long\n",
             kNativeHits, theirs, theirs / forwards);
}

void measure_large_dwarf() {
  constexpr int kUnits = 100;
  const testing::Scratch scratch;
  scratch.write("unit.c", large_unit());
  scratch.write("pay.c", kCounter);
  seconds_of(scratch, {"clang", "--target=wasm32", "-g", "-DROUNDS=9", "-c", "unit.c", "pay.c"});
  std::vector<std::string> link = {"wasm-ld", "--no-entry", "--export=main", "-o", "large.wasm"};
  link.insert(link.end(), kUnits, "unit.o");
  link.emplace_back("pay.o");
  seconds_of(scratch, link);
  const std::vector<std::string> step = {testing::build_path("bin/borescope"),
                                         "step",
                                         "large.wasm",
                                         "--invoke",
                                         "main",
                                         "0",
                                         "0",
                                         "-e"};
  const auto ours = [&](const std::vector<std::string>& rest, std::string_view answer) {
    std::vector<std::string> command = step;
    command.insert(command.end(), rest.begin(), rest.end());
    return seconds_of(scratch, command, answer);
  };
  std::uint64_t dwarf_bytes = 0;
  const auto module = wasm::load_module(scratch.path("large.wasm")).value();
  for (const wasm::Section& section : module->sections) {
    if (section.name.starts_with(".debug_")) dwarf_bytes += section.payload.size();
  }
  fmt::print("A module of {} MB, with {} MB of DWARF in {} units\n",
             module->bytes.size() / 1'000'000, dwarf_bytes / 1'000'000, kUnits + 1);
  fmt::print("  the first prompt: {:.2f} s (target 2)\n", ours({"quit"}, "step 0"));
  fmt::print("  to a function, and a global's value: {:.2f} s\n",
             ours({"advance pay", "-e", "p accounts[0]"}, "{id = 0, balance = 0}"));
  fmt::print("  llvm-dwarfdump finds that global in {:.2f} s\n",
             seconds_of(scratch, {"llvm-dwarfdump", "--name=accounts", "large.wasm"}, "accounts"));
}

}  // namespace borescope
