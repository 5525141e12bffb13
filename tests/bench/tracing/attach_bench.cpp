// Whether `attach` names the stuck line that `run` does, on the outside corpora of hung programs.

#include <sstream>

#include "tests/attach/subject.h"

namespace borescope::testing {
namespace {

namespace fs = std::filesystem;

struct Tally {
  int same = 0;
  int collected = 0;
  int different = 0;
  int healthy = 0;
  int alarms = 0;
};

// The innermost wait of the first finding that the corpus marks as stuck.
std::string stuck_line(const Json& report) {
  std::string line;
  for (const Json& link : report.value("/findings/0/chain"_json_pointer, Json::array())) {
    const std::string place = place_of(link);
    const fs::path file = link.at("file").get<std::string>();
    if (!fs::exists(file)) continue;
    for (const char* marker : {"STUCK", "STUCK CULPRIT"}) {
      if (std::ranges::contains(marked_places(file, marker), place)) line = place;
    }
  }
  return line;
}

Json attached(const std::string& node, const std::string& file) {
  const Subject subject(kept_alive(file, node));
  for (int tries = 0; tries < 150 && !subject.output().contains("at rest"); ++tries) usleep(20'000);
  const Json report = subject.attach().report;
  return report.is_null() ? Json{{"verdict", "refused"}} : report;
}

// Decided with nothing of Borescope's, so that a wait which `attach` misses cannot pass for this.
bool is_collected(const std::string& node, const std::string& file, const std::string& place) {
  const std::string printed = run({"timeout", "20", node, "--expose-gc", "--require",
                                   source_path("tests/bench/tracing/programs/survivors.cjs"), file})
                                  .out;
  return printed.contains("collected " + place + "\n") &&
         !printed.contains("survives " + place + "\n");
}

void compare(const std::string& node, const fs::path& file, bool is_healthy, Tally& tally) {
  const Json report = attached(node, file);
  const std::string name = file.filename();
  const std::string verdict = report.at("verdict");
  if (is_healthy) {
    ++(verdict == "ok" ? tally.healthy : tally.alarms);
    if (verdict != "ok") fmt::println("  false alarm: {}, {}", name, verdict);
    return;
  }
  const std::string line = stuck_line(Traced({"--timeout", "5", "--", node, file}).why());
  if (!line.empty() && stuck_line(report) == line) {
    ++tally.same;
    return;
  }
  const bool is_gone = !line.empty() && is_collected(node, file, line);
  ++(is_gone ? tally.collected : tally.different);
  fmt::println("  {}: {}, {}", is_gone ? "collected" : "DIFFERENT", name, verdict);
}

void compare_all(const std::string& node, const fs::path& corpus) {
  const Scratch copy;
  fs::copy(corpus / "programs", copy.folder(), fs::copy_options::recursive);
  copy.write("package.json", contents(corpus / "package.json"));
  run({"npm", "install", "--silent", "--prefer-offline", "--no-audit"}, {.folder = copy.folder()});
  std::istringstream index(contents(corpus / "index.tsv"));
  Tally tally;
  std::string program, behaviour, rest;
  for (std::getline(index, rest); index >> program >> behaviour; std::getline(index, rest)) {
    compare(node, copy.path(program), behaviour == "healthy", tally);
  }
  fmt::println(
      "{}: the same line in {} of {} that are in the heap, and {} collected; {} false alarms in {}",
      corpus.filename().string(), tally.same, tally.same + tally.different, tally.collected,
      tally.alarms, tally.alarms + tally.healthy);
}

}  // namespace
}  // namespace borescope::testing

int main() {
  using namespace borescope::testing;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const std::optional<std::string> hangs = corpus_path("hangs");
  if (!hangs) {
    fmt::println("{}", kNoCorpora);
    return 0;
  }
  for (const std::string& node : {all_nodes().front(), all_nodes().back()}) {
    fmt::print("Node {}", run({node, "--version"}).out);
    for (const char* corpus : {"", "/reported"}) compare_all(node, *hangs + corpus);
  }
}
