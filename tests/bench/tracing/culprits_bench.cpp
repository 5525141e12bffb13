// How often `why` names the right line, on the outside corpora of hung programs and planted faults.

#include <fmt/format.h>

#include "tests/support/support.h"

int main() {
  using namespace borescope::testing;
  const std::string borescope = build_path("bin/borescope");
  const std::string hangs = corpus_path("hangs").value_or("");
  const std::string plant = corpus_path("planted/plant").value_or("");
  if (hangs.empty() || plant.empty()) {
    fmt::println("{}", kNoCorpora);
    return 0;
  }
  const std::pair<const char*, std::vector<std::string>> scorers[] = {
      {"kinds of hang", {hangs + "/score", borescope}},
      {"reported hangs", {hangs + "/score", borescope, "--corpus", hangs + "/reported"}},
      {"planted faults", {plant, "score", borescope}}};
  for (const auto& [name, command] : scorers) {
    const Outcome outcome = run(command);
    const std::string_view lines = std::string_view(outcome.out).substr(0, outcome.out.size() - 1);
    fmt::println("{}: {}", name, lines.empty() ? outcome.err : lines.substr(lines.rfind('\n') + 1));
  }
}
