#include <gmock/gmock.h>

#include <regex>

#include "tests/support/traced.h"

namespace borescope::testing {
namespace {

// Durations, and where a busy thread was caught, differ from run to run.
std::string verdict_and_advice(const std::string& report) {
  std::smatch found;
  std::regex_search(report, found, std::regex(R"((\w+\[[a-z-]+\]: .*)[^]*(  help: .*))"));
  return found.str(1) + found.str(2);
}

int check_examples_in(const std::string& file) {
  const std::string page = contents(source_path(file));
  const std::regex example("```js\n([^]*?)```\n\n```console\n\\$ borescope run (.*)\n([^]*?)```");
  int examples = 0;
  for (std::sregex_iterator found(page.begin(), page.end(), example), end; found != end; ++found) {
    const Words words = found->str(2) | std::views::split(' ') | std::ranges::to<Words>();
    const Scratch scratch;
    scratch.write(words.back(), found->str(1));
    const Traced run(words, {.folder = scratch.folder()});
    const std::string documented = verdict_and_advice(found->str(3));
    EXPECT_FALSE(documented.empty()) << words.back();
    EXPECT_EQ(verdict_and_advice(run.outcome.err), documented) << run.outcome.err;
    ++examples;
  }
  return examples;
}

TEST(Manual, EachCausesProgramGivesItsReport) {
  EXPECT_EQ(check_examples_in("docs/causes.md"), 9);
}

TEST(Manual, TheFirstPagesTestGivesItsReport) {
  EXPECT_EQ(check_examples_in("docs/first-steps.md"), 1);
}

}  // namespace
}  // namespace borescope::testing
