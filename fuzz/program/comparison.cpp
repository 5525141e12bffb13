#include "fuzz/program/comparison.h"

#include <fmt/format.h>

#include <fstream>
#include <unordered_set>

#include "core/base/file.h"
#include "core/wasm/module_limits.h"
#include "fuzz/generator/module_generator.h"
#include "fuzz/program/finding.h"
#include "fuzz/program/known_faults.h"
#include "fuzz/structure/minimiser.h"
#include "fuzz/structure/near_valid.h"
#include "fuzz/support/mutator.h"
#include "fuzz/support/target.h"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv,
                                   int (*test)(const std::uint8_t* data, std::size_t size));

namespace borescope::fuzz {
namespace {

// libFuzzer keeps an input that sets a counter which none has set before. A breakpoint fires once,
// so each input that hits new ones takes the next counter.
[[gnu::used,
  gnu::section("__libfuzzer_extra_counters")]] alignas(64) std::uint8_t block_counters[8192];

constexpr int kKeep = 0;
constexpr int kDiscard = -1;
constexpr Seconds kLongestMinimising(10);
constexpr std::size_t kLargestMutated = 16 << 10;
constexpr std::uint64_t kInputsBetweenLimits = 4000;

class Comparison {
 public:
  Comparison(const Campaign& campaign, const BlockTables& tables, bool tries_limits)
      : campaign_(campaign), tries_limits_(tries_limits) {
    for (const Subject& subject : campaign.subjects) {
      const SharedBlockTable* blocks = tables[seats_.size()].get();
      seats_.push_back({subject, blocks, Connection(subject, blocks), Connection(subject),
                        TrialMaker(subject.abilities.lacking)});
    }
    if (const char* path = std::getenv("BORESCOPE_FUZZ_INPUTS")) log_.open(path, std::ios::binary);
  }

  std::string next_input(std::string_view parent, Random& random) {
    if (Clock::now() > campaign_.deadline || campaign_.shared->runs >= campaign_.options.runs)
      finish(0);
    is_searching_ = true;
    if (tries_limits_ && ++made_ % kInputsBetweenLimits == 0) {
      if (auto module = limit_module(made_ / kInputsBetweenLimits - 1)) return *module;
    }
    TrialMaker& trials = std::ranges::min_element(seats_, {}, &Seat::spent)->trials;
    std::string bytes = vary(parent.size() > kLargestMutated ? "" : parent, trials, random);
    // Indices of two bytes and of three, and a second fault, reach code that one fault does not.
    if (random.one_in(600)) return shift_types(bytes, 16'380);
    if (random.one_in(50)) bytes = shift_types(bytes, random.pick({60, 124}));
    return random.one_in(16) ? put_field_off(bytes, random) : bytes;
  }

  static std::string vary(std::string_view parent, TrialMaker& trials, Random& random) {
    const std::uint32_t roll = random.below(20);
    if (roll < 2) return trials.next_declaration(random);
    if (roll < 13 || parent.empty()) return trials.next(random);
    if (roll < 15) return put_field_off(trials.next(random), random);
    if (roll < 16) return put_field_off(generate_module(random, 1 + random.below(40)), random);
    if (roll < 19) return put_field_off(parent, random);
    std::string bytes(parent);
    bytes.resize(2 * parent.size() + 2048);
    bytes.resize(mutate_module(reinterpret_cast<std::uint8_t*>(bytes.data()), parent.size(),
                               bytes.size(), random.bits(),
                               {.largest_budget = 60, .mutate_bytes = LLVMFuzzerMutate}));
    return bytes;
  }

  int test(std::string_view bytes) {
    if (campaign_.shared->is_stopping) finish(0);
    const wasm::InspectedModule ours = wasm::inspect_module(std::string(bytes));
    // An input that no subject has seen is not kept, lest it stand in for one that is never tried.
    std::optional<int> fate;
    for (Seat& seat : seats_) {
      if (is_searching_ && !is_due(seat, bytes)) continue;
      const Clock::time_point start = Clock::now();
      fate = compare(seat, ours) ? fate.value_or(kKeep) : kDiscard;
      seat.spent += Clock::now() - start;
    }
    if (!fate) return kDiscard;
    ++campaign_.shared->runs;
    // Large inputs would slow every later start.
    return is_searching_ && bytes.size() > 16 * kLargestMutated ? kDiscard : *fate;
  }

  [[noreturn]] void finish(int status) {
    seats_.clear();
    log_.close();
    print_tallies();
    std::_Exit(status);
  }

 private:
  struct Seat {
    const Subject& subject;
    const SharedBlockTable* blocks;
    Connection searched;
    Connection examined;  // Without breakpoints, which only the search's own inputs may use up.
    TrialMaker trials;
    Clock::duration spent{};
    std::uint32_t blocks_reached = 0;
  };

  void check(const Result<>& outcome) {
    if (outcome) return;
    fmt::println(stderr, "cannot go on: {}", outcome.error().message);
    finish(2);
  }

  // Subjects have equal shares of the time, so a command does not hold back a shell. None spends
  // much of it on proposals that it lacks.
  bool is_due(const Seat& seat, std::string_view bytes) {
    if (seat.spent > std::ranges::min(seats_ | std::views::transform(&Seat::spent))) return false;
    if (bytes.size() > kLargestMutated) return seat.subject.is_own || !tries_limits_;
    if (seat.subject.abilities.lacking.count() <= 1 || ++passed_over_ % 16 == 0) return true;
    return (proposals_used(Outline(bytes)) & seat.subject.abilities.lacking).none();
  }

  // False for an input that the subject does not survive.
  bool compare(Seat& seat, const wasm::InspectedModule& ours) {
    const std::string& bytes = ours.module->bytes;
    const Result<Answer> answer = seat.searched.ask(bytes, false);
    if (!answer) check(std::unexpected(answer.error()));
    if (seat.blocks != nullptr && !campaign_.options.is_unguided &&
        std::exchange(seat.blocks_reached, (*seat.blocks)->reached_count) != seat.blocks_reached) {
      block_counters[counters_used_++ % std::size(block_counters)] = 1;
    }
    const auto count = [&](std::string_view what) {
      tally(fmt::format("{}\t{}", seat.subject.name, what));
    };
    const bool has_verdict = answer->kind <= Answer::Kind::kInvalid;
    if (has_verdict && (answer->kind == Answer::Kind::kValid) == !ours.error) {
      count(ours.error ? "both refuse" : "both accept");
      if (log_.is_open()) log(bytes);
      return true;
    }
    if (const auto reason = has_verdict ? excuse(seat.subject.abilities, ours) : std::nullopt) {
      count("not compared: " + *reason);
      return true;
    }
    const std::optional<Difference> difference =
        find_difference(seat.subject, seat.examined, bytes);
    if (difference) {
      count(deal_with(seat, *difference, bytes));
    } else if (answer->kind == Answer::Kind::kCrashed) {
      count("finding " + report_unrepeated(seat, *answer, bytes));
    } else {
      count("not compared: answered otherwise when asked again");
    }
    return has_verdict;
  }

  // For fuzz/mutants: the time, the size and the bytes of an input on which both sides agreed.
  void log(std::string_view bytes) {
    const Seconds left = campaign_.deadline - Clock::now();
    log_ << fmt::format("{:.3f} {}\n", campaign_.options.seconds - left.count(), bytes.size())
         << bytes;
  }

  // Empty if another process has it, or if an earlier run saved it.
  std::optional<std::string> folder_to_fill(const std::string& name) {
    if (!met_.insert(name).second || !campaign_.claim(name)) return std::nullopt;
    const std::string folder = campaign_.finding_folder(name);
    return load_finding(folder) ? std::nullopt : std::optional(folder);
  }

  std::string deal_with(Seat& seat, const Difference& difference, const std::string& bytes) {
    const Subject& subject = seat.subject;
    const std::string_view known = known_name(difference);
    if (!known.empty() && subject.engine == "V8" && !campaign_.options.reports_known) {
      return fmt::format("known: {}", known);
    }
    const std::string key = difference.key();
    const std::string name = name_for(
        fmt::format("{}\n{}\n{}", subject.name, subject.describe(), known.empty() ? key : known));
    // A fault in live code is the graver one, so its example replaces one in dead code.
    const bool is_graver = !difference.is_in_dead_code && shown_in_dead_code_.erase(name) != 0;
    if (const auto folder = is_graver ? campaign_.finding_folder(name) : folder_to_fill(name)) {
      Difference last = difference;
      const bool is_valid = wasm::decode_module(bytes).has_value();
      const auto still_shows = [&](const std::string& smaller) {
        // A crash on a valid module is the graver one too.
        if (campaign_.shared->is_stopping || (is_valid && !wasm::decode_module(smaller)))
          return false;
        const auto again = find_difference(subject, seat.examined, smaller);
        if (!again || again->key() != key || again->is_in_dead_code > last.is_in_dead_code) {
          return false;
        }
        last = *again;
        return true;
      };
      std::string smallest = minimise_module(bytes, still_shows, after(kLongestMinimising));
      Report finding = report_on(subject, last, std::move(smallest));
      finding.known_as = known_name(last);
      if (last.is_in_dead_code) shown_in_dead_code_.insert(name);
      add_verdicts(finding);
      check(save_finding(finding, *folder));
    }
    return "finding " + name;
  }

  std::string report_unrepeated(const Seat& seat, const Answer& answer, const std::string& bytes) {
    const Difference crash{.kind = Difference::Kind::kCrash,
                           .message = answer.message.substr(0, answer.message.find('\n')) +
                                      ", but not when asked again"};
    const std::string name = name_for(seat.subject.name + '\n' + crash.message);
    if (const auto folder = folder_to_fill(name)) {
      Report finding = report_on(seat.subject, crash, bytes);
      finding.details = answer.message;
      check(save_finding(finding, *folder));
    }
    return name;
  }

  void add_verdicts(Report& finding) {
    const wasm::InspectedModule ours = wasm::inspect_module(finding.input);
    finding.verdicts = {
        {"Borescope", ours.error ? "invalid" : "valid", ours.error ? ours.error->describe() : ""}};
    for (Seat& seat : seats_) {
      const Result<Answer> answer = seat.examined.ask(finding.input, true);
      if (!answer) continue;
      constexpr std::array kSides = {"valid", "invalid", "crash", "hang"};
      Report::Verdict verdict{seat.subject.name, kSides.at(std::to_underlying(answer->kind)),
                              answer->message.substr(0, answer->message.find('\n'))};
      if (answer->kind == Answer::Kind::kCrashed && verdict.subject == finding.subject) {
        finding.details = answer->message;
      }
      if (answer->kind == (ours.error ? Answer::Kind::kValid : Answer::Kind::kInvalid)) {
        if (const auto reason = excuse(seat.subject.abilities, ours))
          verdict = {verdict.subject, "excused", *reason};
      }
      finding.verdicts.push_back(std::move(verdict));
    }
  }

  const Campaign& campaign_;
  const bool tries_limits_;
  std::vector<Seat> seats_;
  std::unordered_set<std::string> met_;
  std::unordered_set<std::string> shown_in_dead_code_;
  std::ofstream log_;
  bool is_searching_ = false;  // Before that, the corpus is being replayed.
  std::uint64_t made_ = 0;
  std::uint64_t passed_over_ = 0;
  std::size_t counters_used_ = 0;
};

Comparison* comparison = nullptr;

}  // namespace

void compare_subjects(const Campaign& campaign, const BlockTables& tables,
                      std::vector<std::string> arguments, bool tries_limits) noexcept {
  Comparison worker(campaign, tables, tries_limits);
  comparison = &worker;
  // libFuzzer ends the process itself once it has only replayed.
  std::atexit([] { comparison->finish(0); });
  // A subject's hang is timed apart, and a finding takes a while to minimise.
  arguments.insert(arguments.end(),
                   {"-timeout=0", "-rss_limit_mb=0", "-report_slow_units=100000", "-handle_int=0",
                    "-handle_term=0", "-verbosity=0", "-mutate_depth=2", "-max_len=12000000"});
  arguments.insert(arguments.begin(), "borescope-fuzz");
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  int argc = static_cast<int>(pointers.size());
  char** argv = pointers.data();
  worker.finish(LLVMFuzzerRunDriver(&argc, &argv, [](const std::uint8_t* data, std::size_t size) {
    return comparison->test(as_text(data, size));
  }));
}

}  // namespace borescope::fuzz

// libFuzzer looks for this by its name.
[[gnu::visibility("default")]] std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data,
                                                                   std::size_t size,
                                                                   std::size_t most,
                                                                   unsigned seed) {
  using namespace borescope::fuzz;
  Random random(seed);
  const std::string bytes = comparison->next_input(as_text(data, size), random);
  return bytes.empty() ? size : bytes.copy(reinterpret_cast<char*>(data), most);
}
