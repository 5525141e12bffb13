// A small trace and its report for each rule. BORESCOPE_UPDATE_GOLDEN=1 renews the reports, and
// BORESCOPE_UPDATE_GOLDEN=traces first records the traces again. To add a case, make an empty
// cases/PROGRAM.txt for a program of tests/hangs that uses no package.

#include <gmock/gmock.h>

#include "core/diagnose/report.h"
#include "core/trace/metadata.h"
#include "tests/hangs/programs.h"

namespace borescope::testing {
namespace {

namespace fs = std::filesystem;

Words cases_in(const std::string& folder) {
  Words names;
  for (const fs::path& file : fs::directory_iterator(source_path("tests/diagnose/" + folder))) {
    if (file.extension() == ".txt") names.push_back(file.stem());
  }
  std::ranges::sort(names);
  return names;
}

diagnose::Diagnosis diagnosis_of(const std::string& relative) {
  const Result<std::string> metadata =
      trace::read_metadata(source_path("tests/diagnose/" + relative + ".json.gz"));
  if (!metadata) throw std::runtime_error(metadata.error().message);
  return diagnose::diagnose(*metadata).value();
}

void record_again(const std::string& name) {
  const std::vector<Program> programs = listed_programs();
  const auto program = std::ranges::find(programs, name, &Program::name);
  ASSERT_NE(program, programs.end());
  const Outcome outcome =
      run({"node", source_path("tests/diagnose/record.mjs"), build_path("bin/borescope"), name,
           source_path("tests/diagnose/cases/" + name + ".json.gz"), program->patience()});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
}

std::string name_of_case(const ::testing::TestParamInfo<std::string>& info) {
  return test_name_for(info.param);
}

using Report = ::testing::TestWithParam<std::string>;

TEST_P(Report, IsAsExpected) {
  const char* update = std::getenv("BORESCOPE_UPDATE_GOLDEN");
  if (update && std::string_view(update) == "traces") record_again(GetParam());
  const std::string text = report_text(diagnosis_of("cases/" + GetParam()), /*colour=*/false);
  EXPECT_EQ(text, golden("diagnose/cases/" + GetParam() + ".txt", text));
}

INSTANTIATE_TEST_SUITE_P(, Report, ::testing::ValuesIn(cases_in("cases")), name_of_case);

using FormatOne = ::testing::TestWithParam<std::string>;

// The expected text is what the first release found in the same trace, so it is never renewed.
TEST_P(FormatOne, GivesItsOldFindings) {
  const Json report = Json::parse(report_json(diagnosis_of("format-1/" + GetParam())));
  Json found = {report["verdict"]};
  for (const Json& finding : report["findings"]) {
    found.push_back({finding["cause"], places_of(finding["chain"]), place_of(finding["origin"]),
                     finding["held_by"]});
  }
  EXPECT_EQ(found,
            Json::parse(contents(source_path("tests/diagnose/format-1/" + GetParam() + ".txt"))));
}

INSTANTIATE_TEST_SUITE_P(, FormatOne, ::testing::ValuesIn(cases_in("format-1")), name_of_case);

}  // namespace
}  // namespace borescope::testing
