#include "fuzz/program/campaign.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/wasm/source/module_file.h"
#include "fuzz/program/finding.h"
#include "fuzz/program/results.h"
#include "fuzz/program/target_failure.h"

namespace borescope::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kLargestSeed = 1 << 20;

// These make a sanitized search twice as fast. One input seldom frees as much as the quarantine
// holds, and the replay for a report has ASan's defaults.
constexpr const char* kSearchOptions =
    "ASAN_OPTIONS=malloc_context_size=0:detect_stack_use_after_return=0:quarantine_size_mb=1:"
    "thread_local_quarantine_size_kb=64:";

Campaign::Shared* interrupted = nullptr;

void prepare_process(Campaign::Shared* shared) {
  interrupted = shared;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    std::signal(signal, [](int) { interrupted->is_stopping = true; });
  }
  // Unlike SIG_IGN, a handler is not passed on to the subjects.
  std::signal(SIGPIPE, [](int) {});
  sigset_t children;
  sigemptyset(&children);
  sigaddset(&children, SIGCHLD);
  sigprocmask(SIG_BLOCK, &children, nullptr);
  const rlimit no_core_files = {};
  setrlimit(RLIMIT_CORE, &no_core_files);
}

// Empty for a file that is of no use. In a folder, other files may lie beside the modules.
Result<std::optional<std::string>> read_seed(const Campaign& campaign, const fs::path& path,
                                             bool was_named) {
  if (!was_named && fs::file_size(path) > kLargestSeed) return std::nullopt;
  Result<std::string> bytes = read_file(path, kLargestSeed);
  if (!bytes || !campaign.options.target.empty() || path.extension() == ".wasm") return bytes;
  if (!was_named && !wasm::looks_like_module(*bytes)) return std::nullopt;
  bytes = wasm::to_binary(std::move(*bytes), path);
  if (bytes || was_named) return bytes;
  return std::nullopt;
}

Result<> add_seeds(const Campaign& campaign, const std::string& source) {
  const bool is_folder = fs::is_directory(source);
  std::vector<fs::path> files = {source};
  if (is_folder) {
    files.clear();
    for (const auto& entry : fs::recursive_directory_iterator(source)) {
      if (entry.is_regular_file()) files.push_back(entry);
    }
  }
  std::size_t left_out = 0;
  for (const fs::path& path : files) {
    const auto seed = read_seed(campaign, path, !is_folder);
    if (!seed) return std::unexpected(seed.error());
    if (!*seed) {
      ++left_out;
    } else if (const std::string copy = campaign.corpus() + "/" + name_for(**seed);
               !fs::exists(copy)) {
      if (!(std::ofstream(copy, std::ios::binary) << **seed << std::flush)) {
        return system_failure("cannot write " + copy);
      }
    }
  }
  if (left_out != 0) {
    fmt::println(stderr, "{} of the {} files in {} are left out, as over 1 MiB or not modules",
                 left_out, files.size(), printable(source));
  }
  return {};
}

// A saved finding is reported again only if it still shows.
void add_earlier_findings(const Campaign& campaign) {
  for (const auto& entry : fs::directory_iterator(campaign.finding_folder(""))) {
    const auto finding = load_finding(entry.path());
    if (!finding) continue;
    const std::string input = read_file((*finding)["file"], kLargestSeed).value_or("");
    std::ofstream(campaign.scratch + "/earlier/" + name_for(input), std::ios::binary) << input;
  }
}

Result<> prepare(Campaign& campaign) {
  const cli::FuzzOptions& options = campaign.options;
  std::vector<std::string> names = options.against;
  if (names.empty() && options.target.empty()) names = {"v8"};
  for (const std::string& name : names) {
    if (std::ranges::contains(campaign.subjects, name, &Subject::name)) continue;
    auto subject = Subject::examine(name, campaign.scratch, Seconds(options.timeout));
    if (!subject) return std::unexpected(subject.error());
    campaign.subjects.push_back(std::move(*subject));
  }
  for (const std::string& folder : {campaign.corpus(), campaign.finding_folder(""),
                                    campaign.scratch + "/claims", campaign.scratch + "/earlier"}) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) return failure(fmt::format("cannot make {}: {}", folder, error.message()));
  }
  for (const std::string& source : options.seeds) {
    if (Result<> added = add_seeds(campaign, source); !added) return added;
  }
  if (options.target.empty()) add_earlier_findings(campaign);
  return {};
}

// Keeps the workers running until the time is up.
class Supervisor {
 public:
  explicit Supervisor(const Campaign& campaign)
      : campaign_(campaign),
        workers_(campaign.options.seconds == 0 ? 1 : campaign.options.jobs),
        tables_(workers_.size()),
        results_(campaign, tables_) {
    for (BlockTables& tables : tables_) {
      for (const Subject& subject : campaign.subjects) {
        tables.push_back(subject.decoder ? std::make_unique<SharedBlockTable>(*subject.decoder)
                                         : nullptr);
      }
    }
  }

  Result<int> run() {
    results_.introduce_subjects();
    for (std::size_t number = 0; number < workers_.size(); ++number) {
      if (Result<> started = start(number); !started) return std::unexpected(started.error());
    }
    while (std::ranges::any_of(workers_, [](auto& worker) { return worker.has_value(); })) {
      for (std::size_t number = 0; number < workers_.size(); ++number) {
        if (Result<> tended = tend(number); !tended) return std::unexpected(tended.error());
      }
      const std::uint64_t uncounted = uncounted_runs();
      if (campaign_.shared->is_stopping || (uncounted != 0 && has_run_enough(uncounted)))
        campaign_.stop();
      results_.show_progress(uncounted);
    }
    return results_.conclude() ? 1 : 0;
  }

 private:
  std::string folder_of(std::size_t number) const {
    return fmt::format("{}/worker-{}", campaign_.scratch, number);
  }

  bool has_run_enough(std::uint64_t uncounted) const {
    return campaign_.shared->runs + uncounted >= campaign_.options.runs;
  }

  Result<> start(std::size_t number) {
    fs::create_directory(folder_of(number));
    const Descriptor log(
        open((folder_of(number) + "/log").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    std::vector<std::string> arguments =
        campaign_.search_arguments(campaign_.options.seed + started_++, folder_of(number));
    auto process = campaign_.options.target.empty() ? fork_comparison(number, log, arguments)
                                                    : start_target(log, arguments);
    if (!process) return std::unexpected(process.error());
    workers_[number].emplace(std::move(*process));
    return {};
  }

  Result<Process> fork_comparison(std::size_t number, const Descriptor& log,
                                  const std::vector<std::string>& arguments) const {
    const pid_t pid = fork();
    if (pid < 0) return system_failure("cannot start a worker");
    if (pid > 0) return Process(pid);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(log.number(), STDOUT_FILENO);
    dup2(log.number(), STDERR_FILENO);
    const bool has_own_v8 = std::ranges::any_of(campaign_.subjects, &Subject::is_own);
    compare_subjects(campaign_, tables_[number], arguments, number == 0 && has_own_v8);
  }

  Result<Process> start_target(const Descriptor& log, std::vector<std::string> arguments) const {
    const double left = Seconds(campaign_.deadline - Clock::now()).count();
    const char* users_options = std::getenv("ASAN_OPTIONS");
    Launch launch{
        .words = split_command(campaign_.options.target),
        .environment = {std::string(kSearchOptions) + (users_options ? users_options : "")},
        .output = log.number(),
        .errors = log.number()};
    if (launch.words.empty()) return failure("--target needs a program");
    launch.words.append_range(arguments);
    launch.words.insert(launch.words.end(),
                        {fmt::format("-max_total_time={:.0f}", std::max(1.0, left)),
                         "-stop_file=" + campaign_.scratch + "/stop", "-print_final_stats=1"});
    return Process::start(launch);
  }

  // A target may end early, to give its memory back.
  Result<> tend(std::size_t number) {
    if (!workers_[number]) return {};
    const auto status = workers_[number]->wait(after(Seconds(0.1) / workers_.size()));
    if (!status) return {};
    workers_[number].reset();
    results_.add_log(folder_of(number) + "/log");
    if (*status != 0) {
      const Result<bool> goes_on = triage_failure(campaign_, folder_of(number), *status);
      if (!goes_on || !*goes_on) return goes_on.transform([](bool) {});
    }
    const bool has_time = after(Seconds(1)) < campaign_.deadline && !has_run_enough(0);
    return has_time && !campaign_.shared->is_stopping ? start(number) : Result<>();
  }

  // A target tells of them only in its log, in lines such as "#4096 pulse".
  std::uint64_t uncounted_runs() const {
    constexpr std::streamoff kTail = 4096;
    std::uint64_t total = 0;
    for (std::size_t number = 0; number < workers_.size(); ++number) {
      if (!workers_[number] || campaign_.options.target.empty()) continue;
      std::ifstream log(folder_of(number) + "/log", std::ios::ate);
      log.seekg(std::max<std::streamoff>(0, log.tellg() - kTail));
      std::uint64_t runs = 0;
      for (std::string line; std::getline(log, line);) {
        if (line.starts_with('#')) runs = std::strtoull(&line[1], nullptr, 10);
      }
      total += runs;
    }
    return total;
  }

  const Campaign& campaign_;
  std::vector<std::optional<Process>> workers_;
  std::vector<BlockTables> tables_;
  Results results_;
  std::uint64_t started_ = 0;
};

}  // namespace

std::string Campaign::target_name() const {
  const std::vector<std::string> words = split_command(options.target);
  return words.empty() ? "Borescope" : fs::path(words[0]).filename().string();
}

void Campaign::stop() const {
  shared->is_stopping = true;
  std::ofstream(scratch + "/stop") << "stop\n";
}

bool Campaign::claim(const std::string& name) const {
  return fs::create_directory(scratch + "/claims/" + name);
}

std::vector<std::string> Campaign::search_arguments(std::uint64_t seed,
                                                    const std::string& folder) const {
  // To libFuzzer, a seed of 0 asks for a new one.
  std::vector<std::string> arguments = {fs::absolute(corpus()), scratch + "/earlier",
                                        fmt::format("-seed={}", 1 + seed % INT32_MAX),
                                        "-artifact_prefix=" + folder + "/"};
  if (options.seconds == 0) arguments.emplace_back("-runs=0");
  return arguments;
}

Result<int> run_campaign(const cli::FuzzOptions& options) {
  Campaign campaign{.options = options, .scratch = temporary_folder() + "/borescope-fuzz-XXXXXX"};
  void* memory = mmap(nullptr, sizeof(Campaign::Shared), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return system_failure("cannot share memory");
  campaign.shared = new (memory) Campaign::Shared();
  prepare_process(campaign.shared);
  if (mkdtemp(campaign.scratch.data()) == nullptr) {
    return system_failure("cannot make a folder in " + temporary_folder());
  }
  const std::unique_ptr<const std::string, void (*)(const std::string*)> remover(
      &campaign.scratch, [](const std::string* folder) {
        std::error_code ignored;
        fs::remove_all(*folder, ignored);
      });
  return prepare(campaign).and_then([&] {
    campaign.deadline = after(Seconds(options.seconds));
    return Supervisor(campaign).run();
  });
}

}  // namespace borescope::fuzz
