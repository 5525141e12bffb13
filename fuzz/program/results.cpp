#include "fuzz/program/results.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

#include <filesystem>
#include <fstream>

#include "core/base/text.h"
#include "fuzz/program/finding.h"

namespace borescope::fuzz {
namespace {

using nlohmann::ordered_json;

constexpr std::string_view kFindingCount = "finding ";

bool has_terminal() {
  static const bool is_terminal = isatty(STDERR_FILENO) != 0;
  return is_terminal;
}

std::vector<std::string_view> lacked_by(const Subject& subject) {
  std::vector<std::string_view> names;
  for (std::size_t index = 0; index < subject.abilities.lacking.size(); ++index) {
    if (subject.abilities.lacking[index]) names.push_back(proposal_probes()[index].name);
  }
  return names;
}

std::vector<std::string_view> added_by(const Subject& subject) {
  std::vector<std::string_view> names;
  for (const FeatureProbe* probe : subject.abilities.later_proposals) names.push_back(probe->name);
  return names;
}

double cpu_seconds_of_children() {
  rusage usage = {};
  getrusage(RUSAGE_CHILDREN, &usage);
  const timeval& user = usage.ru_utime;
  const timeval& system = usage.ru_stime;
  return (user.tv_sec + system.tv_sec) + std::round((user.tv_usec + system.tv_usec) / 1e5) / 10;
}

// "valid for v8, jsc; invalid for Borescope"
std::string sides(const ordered_json& verdicts) {
  std::map<std::string, std::vector<std::string>> by_side;
  for (const ordered_json& verdict : verdicts) {
    by_side[verdict.value("verdict", "")].push_back(verdict.value("subject", ""));
  }
  std::vector<std::string> parts;
  for (const auto& [side, subjects] : by_side) {
    parts.push_back(fmt::format("{}: {}", side, fmt::join(subjects, ", ")));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

}  // namespace

void Results::say(const std::string& line) const {
  fmt::println(stderr, "{}{}", has_terminal() ? "\r\x1b[K" : "", printable(line));
}

void Results::introduce_subjects() const {
  for (const Subject& subject : campaign_.subjects) {
    say(fmt::format("{} is {}", subject.name, subject.describe()));
    if (const auto names = lacked_by(subject); !names.empty()) {
      say(fmt::format("  It lacks {}.", fmt::join(names, ", ")));
    }
    if (const auto names = added_by(subject); !names.empty()) {
      say(fmt::format("  It has {}, which Borescope lacks.", fmt::join(names, ", ")));
    }
    if (subject.decoder) {
      say(fmt::format("  Its decoder has {} basic blocks, which {} the search.",
                      subject.decoder->blocks.size(),
                      campaign_.options.is_unguided ? "will not guide" : "guide"));
    } else if (subject.engine == "V8") {
      say("  It has no symbols for its decoder, so only Borescope's own guides the search.");
    }
  }
}

void Results::add_log(const std::string& path) {
  constexpr std::string_view kRuns = "stat::number_of_executed_units:";
  std::ifstream log(path);
  for (std::string line; std::getline(log, line);) {
    if (line.starts_with(kRuns) && !campaign_.options.target.empty()) {
      campaign_.shared->runs += std::strtoull(&line[kRuns.size()], nullptr, 10);
    }
    if (!line.starts_with("tally: ")) continue;
    const std::string what = line.substr(line.find(' ', 7) + 1);
    const std::size_t tab = what.rfind('\t');
    const std::string subject =
        tab == std::string::npos ? campaign_.target_name() : what.substr(0, tab);
    counts_[subject][what.substr(tab + 1)] += std::strtoull(&line[7], nullptr, 10);
  }
}

std::vector<bool> Results::reached_blocks(std::size_t subject) const {
  std::vector<bool> is_reached;
  for (const BlockTables& tables : tables_) {
    if (!tables[subject] || !(*tables[subject])->is_planted) continue;
    const SharedBlockTable& table = *tables[subject];
    is_reached.resize(table->count);
    for (std::uint32_t block = 0; block < table->count; ++block) {
      if (table->is_reached[block]) is_reached[block] = true;
    }
  }
  return is_reached;
}

void Results::collect_findings() {
  for (const auto& claim : std::filesystem::directory_iterator(campaign_.scratch + "/claims")) {
    const std::string name = claim.path().filename();
    if (findings_.contains(name)) continue;
    auto finding = load_finding(campaign_.finding_folder(name));
    if (!finding) continue;
    (*finding)["seconds"] = std::round(Seconds(Clock::now() - start_).count() * 10) / 10;
    say(fmt::format("found: {} {}", finding->value("subject", ""), finding->value("summary", "")));
    findings_.emplace(name, std::move(*finding));
  }
}

void Results::show_progress(std::uint64_t uncounted_runs) {
  collect_findings();
  if (Clock::now() - last_shown_ < Seconds(has_terminal() ? 0.5 : 10)) return;
  last_shown_ = Clock::now();
  const double elapsed = Seconds(last_shown_ - start_).count();
  const std::uint64_t runs = campaign_.shared->runs + uncounted_runs;
  std::string line = fmt::format("{:4.0f} s  {} inputs  {:.0f}/s", elapsed, runs, runs / elapsed);
  for (std::size_t subject = 0; subject < campaign_.subjects.size(); ++subject) {
    const std::vector<bool> is_reached = reached_blocks(subject);
    if (is_reached.empty()) continue;
    line += fmt::format("  {}/{} blocks", std::ranges::count(is_reached, true), is_reached.size());
  }
  line += fmt::format("  {} found", findings_.size());
  fmt::print(stderr, "{}", has_terminal() ? "\r\x1b[K" + line : line + '\n');
}

ordered_json Results::describe_subject(std::size_t index) const {
  const Subject& subject = campaign_.subjects[index];
  ordered_json json = {{"subject", subject.name},
                       {"description", subject.describe()},
                       {"lacks", lacked_by(subject)},
                       {"adds", added_by(subject)},
                       {"coverage", nullptr}};
  const std::vector<bool> is_reached = reached_blocks(index);
  if (is_reached.empty()) return json;
  const std::string path = fmt::format("{}/coverage{}.tsv", campaign_.options.output,
                                       index == 0 ? "" : fmt::format("-{}", index + 1));
  std::ofstream table(path);
  table << "reached\tblocks\tfunction\tunreached\n";
  std::vector<std::string> unreached;
  for (const auto& [name, first, count] : subject.decoder->functions) {
    std::vector<std::uint64_t> missed;
    for (std::uint32_t block = first; block < first + count; ++block) {
      if (!is_reached[block]) missed.push_back(subject.decoder->blocks[block]);
    }
    const std::size_t reached = count - missed.size();
    table << fmt::format("{}\t{}\t{}\t{:#x}\n", reached, count, name, fmt::join(missed, " "));
    if (reached == 0) unreached.push_back(name);
  }
  json["coverage"] = {{"blocks", is_reached.size()},
                      {"reached", std::ranges::count(is_reached, true)},
                      {"functions", subject.decoder->functions.size()},
                      {"unreached_functions", unreached},
                      {"file", path}};
  return json;
}

void Results::print_text(const ordered_json& result) const {
  const auto print = [](const std::string& line) { fmt::println("{}", printable(line)); };
  print(fmt::format("{} inputs in {:.0f} s, with {:.0f} s of CPU and --seed {}",
                    result["runs"].get<std::uint64_t>(), result["seconds"].get<double>(),
                    result["cpu_seconds"].get<double>(), campaign_.options.seed));
  for (const ordered_json& subject : result["subjects"]) {
    print("");
    print(subject["subject"]);
    for (const auto& [what, count] : subject["counts"].items()) {
      print(fmt::format("{:12} {}", count.get<std::uint64_t>(), what));
    }
    if (const ordered_json coverage = subject.value("coverage", ordered_json());
        !coverage.is_null()) {
      print(fmt::format(
          "{:12} of its decoder's {} blocks reached, and none in {} of {} functions: see {}",
          coverage["reached"].get<int>(), coverage["blocks"].get<int>(),
          coverage["unreached_functions"].size(), coverage["functions"].get<int>(),
          coverage["file"].get<std::string>()));
    }
  }
  for (const ordered_json& finding : result["findings"]) {
    print("");
    print(fmt::format("{}: {}", finding.value("subject", ""), finding.value("summary", "")));
    if (const std::string line = sides(finding.value("verdicts", ordered_json())); !line.empty()) {
      print("  " + line);
    }
    print("  " + finding.value("report", ""));
  }
  if (result["findings"].empty()) fmt::println("\nNo findings.");
}

bool Results::conclude() {
  collect_findings();
  if (has_terminal()) fmt::print(stderr, "\r\x1b[K");
  ordered_json subjects = ordered_json::array();
  for (std::size_t index = 0; index < campaign_.subjects.size(); ++index) {
    subjects.push_back(describe_subject(index));
  }
  if (subjects.empty()) subjects.push_back({{"subject", campaign_.target_name()}});
  for (ordered_json& subject : subjects) {
    std::map<std::string, std::uint64_t> counts;
    for (const auto& [what, count] : counts_[subject["subject"]]) {
      const bool is_finding = what.starts_with(kFindingCount);
      counts[is_finding ? "show a finding" : what] += count;
      const auto finding = findings_.find(is_finding ? what.substr(kFindingCount.size()) : "");
      if (finding != findings_.end()) finding->second["inputs"] = count;
    }
    subject["counts"] = counts;
  }
  for (auto& [name, finding] : findings_) {
    // It may have got a better example since.
    finding.update(load_finding(campaign_.finding_folder(name)).value_or(finding));
  }
  auto findings = findings_ | std::views::values | std::ranges::to<std::vector>();
  std::ranges::sort(findings, {}, [](const ordered_json& finding) {
    return std::pair(finding.value("subject", ""), finding.value("summary", ""));
  });
  const ordered_json result = {
      {"runs", campaign_.shared->runs.load()},
      {"findings", findings},
      {"subjects", subjects},
      {"seed", campaign_.options.seed},
      {"seconds", std::round(Seconds(Clock::now() - start_).count() * 10) / 10},
      {"cpu_seconds", cpu_seconds_of_children()}};
  if (campaign_.options.prints_json) {
    fmt::println("{}", result.dump(-1, ' ', false, ordered_json::error_handler_t::replace));
  } else {
    print_text(result);
  }
  return !findings.empty();
}

}  // namespace borescope::fuzz
