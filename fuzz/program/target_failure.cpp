#include "fuzz/program/target_failure.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>
#include <ranges>

#include "core/base/file.h"
#include "core/wasm/module_limits.h"
#include "fuzz/program/finding.h"
#include "fuzz/structure/minimiser.h"

namespace borescope::fuzz {
namespace {

constexpr Seconds kLongestShrinking(45);
constexpr Seconds kLongestReplay(120);

std::string contents_of(const std::string& path) {
  return read_file(path, wasm::kMaxModuleSize).value_or("");
}

// What fuzz/support/target.h, the sanitizers and V8 print.
class Log {
 public:
  explicit Log(std::string text)
      : text_(std::move(text)),
        lines_(std::views::split(text_, '\n') | std::ranges::to<std::vector<std::string>>()) {}

  const std::string& text() const { return text_; }

  // The rest of the last line that starts with `lead`.
  std::string value(std::string_view lead) const {
    const auto found =
        std::ranges::find_last_if(lines_, [&](auto& line) { return line.starts_with(lead); });
    return found.empty() ? "" : found.front().substr(lead.size());
  }

  // The first stack, without the frames that only report the failure.
  std::vector<std::string> frames() const {
    constexpr std::array kReporting = {"compiler-rt",   "__sanitizer", "__asan",    "__ubsan",
                                       "__interceptor", "fuzzer::",    "/libc.so",  "include/c++",
                                       "csu/",          " in _start ", "libstdc++", "sysdeps",
                                       "nptl/",         "stdlib/"};
    const auto is_frame = [](const std::string& line) {
      return line.starts_with("    #") && line.contains(" 0x");
    };
    std::vector<std::string> found;
    for (auto line = std::ranges::find_if(lines_, is_frame);
         line != lines_.end() && is_frame(*line); ++line) {
      if (std::ranges::any_of(kReporting, [&](auto part) { return line->contains(part); }))
        continue;
      const std::size_t name = line->find(" in ");
      found.push_back(line->substr(name == std::string::npos ? line->rfind('(') + 1 : name + 4));
    }
    return found;
  }

  // Compiled Wasm lies in no library.
  bool is_inside_v8() const {
    if (!value("finding: ").empty()) return false;
    const std::vector<std::string> stack = frames();
    return !value("# Fatal").empty() || (!stack.empty() && (stack[0].contains("libnode") ||
                                                            stack[0].contains("unknown module")));
  }

  // One line that is the same for every input with the same fault.
  std::string signature() const {
    if (std::string kind = value("finding: "); !kind.empty()) return kind;
    const std::string summary = value("SUMMARY: ");
    std::string text = summary.substr(0, std::min(summary.find(" /"), summary.find(" (")));
    for (const char* lead : {"# Check failed", "# unreachable"}) {
      if (!value(lead).empty()) text += (lead + 1) + value(lead);
    }
    for (const std::string& frame : frames() | std::views::take(2)) {
      text += " at " + frame.substr(0, frame.find_first_of("( "));
    }
    return text;
  }

  std::string details() const {
    const std::size_t start = text_.rfind("\nfinding: ");
    if (start == std::string::npos) {
      return fmt::to_string(fmt::join(frames() | std::views::take(12), "\n"));
    }
    const std::size_t second_line = text_.find('\n', start + 1) + 1;
    return text_.substr(second_line, text_.find("\nend of finding", start) - second_line);
  }

 private:
  std::string text_;
  std::vector<std::string> lines_;
};

class Replayer {
 public:
  Replayer(const Campaign& campaign, std::string folder)
      : command_(split_command(campaign.options.target)), folder_(std::move(folder)) {}

  // Empty unless the target fails.
  std::optional<Log> replay(const std::string& input) const {
    std::ofstream(folder_ + "/input", std::ios::binary) << input;
    const std::optional<int> status = run({"-runs=1"}, kLongestReplay);
    return status == 0 ? std::nullopt : std::optional(Log(contents_of(folder_ + "/replay.log")));
  }

  // The file that the last replay really tested.
  std::string tested() const { return contents_of(folder_ + "/tested"); }

  std::string minimise(const std::string& input, const std::string& signature) const {
    const auto still_shows = [&](const std::string& smaller) {
      const std::optional<Log> log = replay(smaller);
      return log && log->signature() == signature;
    };
    if (input.starts_with(std::string_view("\0asm", 4))) {
      return minimise_module(input, still_shows, after(kLongestShrinking));
    }
    const std::string path = folder_ + "/smaller";
    run({"-minimize_crash=1", "-runs=5000", "-exact_artifact_path=" + path}, kLongestShrinking);
    const std::string smaller = contents_of(path);
    return !smaller.empty() && still_shows(smaller) ? smaller : input;
  }

 private:
  std::optional<int> run(const std::vector<std::string>& arguments, Seconds limit) const {
    const Descriptor log(
        open((folder_ + "/replay.log").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    Launch launch{.words = command_,
                  .environment = {"BORESCOPE_FUZZ_SUBJECT=" + folder_ + "/tested"},
                  .output = log.number(),
                  .errors = log.number()};
    launch.words.append_range(arguments);
    launch.words.insert(launch.words.end(),
                        {"-artifact_prefix=" + folder_ + "/replayed-", folder_ + "/input"});
    auto process = Process::start(launch);
    return process ? process->wait(after(limit)) : 0;
  }

  const std::vector<std::string> command_;
  const std::string folder_;
};

// libFuzzer names the file by the kind of failure and the hash that it has in the corpus.
std::optional<std::string> take_input(const Campaign& campaign, const std::string& folder) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    for (const std::string_view kind : {"crash-", "timeout-", "oom-", "leak-"}) {
      if (!name.starts_with(kind)) continue;
      std::string input = contents_of(entry.path());
      std::filesystem::remove(entry);
      std::filesystem::remove(campaign.corpus() + "/" + name.substr(kind.size()));
      std::filesystem::remove(campaign.corpus() + "/" + name_for(input));
      return input;
    }
  }
  return std::nullopt;
}

Report describe(const Campaign& campaign, const std::string& folder, Log log, std::string input) {
  const std::vector<std::string> command = split_command(campaign.options.target);
  Report finding{.subject = campaign.target_name(),
                 .kind = !log.value("finding: ").empty()       ? "check"
                         : log.signature().contains("timeout") ? "hang"
                                                               : "crash",
                 .summary = log.signature(),
                 .reproduce = {"borescope", "wasm", "validate", "FOLDER/input"}};
  std::string tested;
  if (!command.empty()) {
    finding.reproduce = {command[0], "FOLDER/input"};
    const Replayer replayer(campaign, folder);
    if (replayer.replay(input)) {
      input = replayer.minimise(input, finding.summary);
      log = replayer.replay(input).value_or(log);
      tested = replayer.tested();
    } else {
      finding.rule = "It does not fail again by itself: it needs earlier inputs, or some timing.";
    }
  }
  finding.details = log.details();
  if (const std::string offset = log.value("offending offset: "); !offset.empty()) {
    finding.offset = std::strtoul(offset.c_str(), nullptr, 10);
  }
  finding.files = {{"input", input}, {"log.txt", log.text()}};
  finding.input = std::move(input);
  if (const std::string arguments = log.value("open with: "); !arguments.empty()) {
    // Our decoder may be what crashes, so only the target's own checks get a listing.
    const bool is_listed = tested.starts_with(std::string_view("\0asm", 4)) &&
                           (finding.kind == "check" || log.is_inside_v8());
    finding.files.emplace_back(is_listed ? "module.wasm" : "tested", tested);
    std::vector<std::string> words = split_command("borescope " + arguments);
    std::ranges::replace(words, "FILE", "FOLDER/" + finding.files.back().first);
    finding.open = {words};
    if (is_listed && words[1] == "step") {
      // The viewer opens a run that trapped at the step that did.
      words[1] = "run";
      words.insert(words.begin() + 1, "wasm");
      words.insert(words.end(), {"-o", "FOLDER/run.json"});
      finding.open.insert(finding.open.end(), {words, {"borescope", "view", "FOLDER/run.json"}});
    } else if (is_listed) {
      finding.open.push_back(view_command(finding));
    }
  }
  return finding;
}

}  // namespace

Result<bool> triage_failure(const Campaign& campaign, const std::string& folder, int status) {
  const Log log(contents_of(folder + "/log"));
  if (const std::string reason = log.value("cannot go on: "); !reason.empty())
    return failure(reason);
  std::optional<std::string> input = take_input(campaign, folder);
  if (!input) {
    const std::string_view text = log.text();
    return failure(fmt::format("{} ended with {}: {}", campaign.target_name(),
                               describe_status(status),
                               text.substr(text.size() - std::min<std::size_t>(text.size(), 400))));
  }
  const std::string name = name_for(campaign.target_name() + '\n' + log.signature());
  if (!log.is_inside_v8()) campaign.stop();
  if (campaign.claim(name)) {
    const Result<> saved = save_finding(describe(campaign, folder, log, std::move(*input)),
                                        campaign.finding_folder(name));
    if (!saved) return std::unexpected(saved.error());
  }
  return log.is_inside_v8();
}

}  // namespace borescope::fuzz
