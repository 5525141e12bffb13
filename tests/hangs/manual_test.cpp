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

TEST(Manual, EachCausesProgramGivesItsReport) {
  const std::string page = contents(source_path("docs/causes.md"));
  const std::regex example("```js\n([^]*?)```\n\n```console\n\\$ borescope run (.*)\n([^]*?)```");
  int examples = 0;
  for (std::sregex_iterator found(page.begin(), page.end(), example), end; found != end; ++found) {
    const Words words = found->str(2) | std::views::split(' ') | std::ranges::to<Words>();
    const Scratch scratch;
    scratch.write(words.back(), found->str(1));
    const Traced run(words, {.folder = scratch.folder()});
    const std::string documented = verdict_and_advice(found->str(3));
    ASSERT_FALSE(documented.empty()) << words.back();
    EXPECT_EQ(verdict_and_advice(run.outcome.err), documented) << run.outcome.err;
    ++examples;
  }
  EXPECT_EQ(examples, 9);
}

}  // namespace
}  // namespace borescope::testing
