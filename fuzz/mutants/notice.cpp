// Says how soon a search would have noticed each check of the decoder being missing. It reads the
// inputs of one search, and decodes each again without each check that objected to it.

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>

#include "fuzz/mutants/switches.h"
#include "fuzz/structure/abilities.h"

namespace borescope::fuzz {
namespace {

using switches::kChecks;

struct Fate {
  bool has_fired;
  bool is_noticed;
  bool is_by_crash;
  double seconds;
};

// A decoder without a check may crash, so a child does the work and this outlives it.
struct Progress {
  std::streamoff position;
  double seconds;
  int turned_off;
  Fate fates[4096];
};

void try_input(const std::string& bytes, Progress& progress) {
  constexpr unsigned kSecondsToHang = 25;
  static const Abilities own_v8{
      .lacking = Proposals().set(std::to_underlying(Proposal::kMixedExceptions)),
      .has_our_limits = true};
  progress.turned_off = switches::turned_off = -1;
  switches::fired.clear();
  const bool is_valid = !wasm::inspect_module(bytes).error;
  std::vector<int> checks = switches::fired;
  std::erase_if(checks, [&](int check) { return progress.fates[check].is_noticed; });
  std::ranges::sort(checks);
  checks.erase(std::ranges::unique(checks).begin(), checks.end());
  for (const int check : checks) {
    progress.fates[check].has_fired = true;
    progress.turned_off = switches::turned_off = check;
    alarm(kSecondsToHang);
    const wasm::InspectedModule mutant = wasm::inspect_module(bytes);
    // V8 agreed with the whole decoder, so it disagrees with this one.
    if (!mutant.error != is_valid && !excuse(own_v8, mutant)) {
      progress.fates[check] = {true, true, false, progress.seconds};
    }
  }
}

[[noreturn]] void work(const char* path, Progress& progress) {
  constexpr rlim_t kMostMemory = 2560UL << 20;
  const rlimit memory{kMostMemory, kMostMemory};
  setrlimit(RLIMIT_AS, &memory);
  const rlimit no_core_files = {};
  setrlimit(RLIMIT_CORE, &no_core_files);
  close(STDERR_FILENO);
  std::ifstream inputs(path, std::ios::binary);
  inputs.seekg(progress.position);
  std::string bytes;
  for (std::size_t size = 0; inputs >> progress.seconds >> size;) {
    bytes.resize(size);
    if (!inputs.ignore().read(bytes.data(), std::ssize(bytes))) break;
    try_input(bytes, progress);
    progress.position = inputs.tellg();
  }
  _exit(0);
}

void print_results(std::span<const Fate> fates) {
  for (std::size_t check = 0; check < fates.size(); ++check) {
    const Fate& fate = fates[check];
    const std::string outcome =
        fate.is_noticed ? fmt::format("{:.2f} s{}", fate.seconds, fate.is_by_crash ? ", crash" : "")
        : fate.has_fired ? "not noticed"
                         : "never objected";
    fmt::println("{:<16}{:<28}{:.100}", outcome, kChecks[check].place, kChecks[check].text);
  }
  for (const double limit : {1, 10, 60}) {
    const auto count = std::ranges::count_if(
        fates, [&](const Fate& fate) { return fate.is_noticed && fate.seconds <= limit; });
    fmt::println("{} of {} checks ({:.1f}%) noticed within {} s", count, fates.size(),
                 100.0 * count / fates.size(), limit);
  }
  fmt::println("{} noticed by a crash or a hang", std::ranges::count_if(fates, &Fate::is_by_crash));
}

}  // namespace
}  // namespace borescope::fuzz

int main(int argc, char** argv) {
  using namespace borescope::fuzz;
  void* memory =
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (argc != 2 || !std::ifstream(argv[1]) || memory == MAP_FAILED) {
    fmt::println(stderr, "usage: fuzz_mutants INPUTS, as written to $BORESCOPE_FUZZ_INPUTS");
    return 2;
  }
  Progress& progress = *new (memory) Progress();
  for (int status = 1; status != 0;) {
    if (fork() == 0) work(argv[1], progress);
    if (wait(&status) < 0 || (status != 0 && progress.turned_off < 0)) {
      fmt::println(stderr, "fuzz_mutants: the decoder failed with all of its checks on");
      return 2;
    }
    if (status != 0) progress.fates[progress.turned_off] = {true, true, true, progress.seconds};
  }
  print_results(std::span(progress.fates).first(kChecks.size()));
}
