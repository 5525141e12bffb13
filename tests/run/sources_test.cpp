// A report shows the source that the user wrote, or says why it cannot.

#include <gmock/gmock.h>

#include "tests/run/project.h"

namespace borescope::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kHang =
    "async function main() {\n  await new Promise(() => {});\n}\nmain();\n";

// What the report's mark is under.
std::string marked_text(const std::string& report) {
  const Words lines = report | std::views::split('\n') | std::ranges::to<Words>();
  for (std::size_t index = 1; index < lines.size(); ++index) {
    const std::size_t mark = lines[index].find('^');
    if (mark != std::string::npos && lines[index].contains("stuck here")) {
      return lines[index - 1].substr(std::min(mark, lines[index - 1].size()));
    }
  }
  return report;
}

class Sources : public ::testing::TestWithParam<std::string> {
 protected:
  Json stuck_at(const std::string& script) {
    outcome_ = project_.run_script(script);
    return why(project_.trace).at("findings").at(0).at("chain").back();
  }
  Json with_map(const std::string& map, const std::string& url = "app.js.map") {
    project_.scratch.write("dist/app.js", kHang + ("//# sourceMappingURL=" + url));
    project_.scratch.write("dist/app.js.map", map);
    return stuck_at("$RUN node dist/app.js");
  }
  Json in_vm(const std::string& code, const std::string& options) {
    project_.scratch.write("code.txt", code);
    project_.scratch.write(
        "host.cjs",
        "require('vm').runInThisContext(require('fs').readFileSync('code.txt', 'utf8'), " +
            options + ");");
    return stuck_at("$RUN node host.cjs");
  }
  Words limits() const { return why(project_.trace)["limits"]; }

  Project project_{GetParam()};
  Outcome outcome_;
};

// Lines 1 to 4 come from lines 11 to 14.
const std::string kMappings = R"("version": 3, "mappings": "AAUA;AACA;AACA;AACA")";

TEST_P(Sources, EsbuildsEscapesAreNoPartOfAName) {
  project_.scratch.write("[id]/página.ts", kHang);
  const Json place = stuck_at(
      "esbuild '[id]/página.ts' --sourcemap --minify --outfile=dist/a.js; $RUN node dist/a.js");
  EXPECT_EQ(place["file"], project_.scratch.path("[id]/página.ts"));
  EXPECT_EQ(marked_text(outcome_.err), "await new Promise(() => {});");
}

TEST_P(Sources, AnIndexMapIsFoundBehindAQuery) {
  const Json place = with_map(R"({"version": 3, "sections": [{"offset": {"line": 0, "column": 0},
      "map": {"sources": ["a.ts"], "sourcesContent": ["\ud800"], )" +
                                  kMappings + "}}]}",
                              "app.js.map?v=3");
  EXPECT_EQ(place_of(place), "a.ts:12");
  EXPECT_THAT(limits(), ::testing::Each(HasSubstr("platform could not be wrapped")));
}

TEST_P(Sources, ASourceWithNoNameIsCalledSo) {
  EXPECT_EQ(place_of(with_map(R"({"sources": [null], )" + kMappings + "}")), "<unnamed>:12");
}

TEST_P(Sources, AnIgnoredSourceIsALibrary) {
  with_map(R"({"version": 3, "sources": ["vendor.ts", "own.ts"], "ignoreList": [0],
               "mappings": "AAUA;AACA;AACA;ACCA"})");
  std::map<std::string, std::string> origins;
  const Json trace = Json::parse(contents(project_.trace));
  for (const Json& row : trace["metadata"]["borescope"]["tables"]["locations"]["rows"]) {
    origins[row[1]] = row[5];
  }
  EXPECT_EQ(origins[project_.scratch.path("dist/vendor.ts")], "library");
  EXPECT_EQ(origins[project_.scratch.path("dist/own.ts")], "user");
}

TEST_P(Sources, AMapThatCannotBeUsedIsALimit) {
  for (const auto& [url, reason] : {std::pair("app.js.map", "app.js cannot be used"),
                                    std::pair("lost.map", "lost.map is not a file"),
                                    std::pair("webpack://app/a.map", "a.map is not a file")}) {
    EXPECT_EQ(place_of(with_map("{", url)), "app.js:2");
    EXPECT_THAT(limits(), Contains(HasSubstr(reason)));
  }
}

TEST_P(Sources, ARelativeNameJoinsItsFolderOnce) {
  project_.scratch.write("dist/app.js.map", R"({"sources": ["a.ts"], )" + kMappings + "}");
  const Json place = in_vm(kHang + std::string("//# sourceMappingURL=app.js.map"), "'dist/app.js'");
  EXPECT_EQ(place["file"], "dist/a.ts");
}

TEST_P(Sources, TheMarkFollowsTheOffsetsOfVm) {
  struct Case {
    std::string code;
    std::string options;
    std::string place;
  };
  const std::string one_line = "(async () => { await new Promise(() => {});\n})();";
  for (const Case& each : std::vector<Case>{
           {kHang, "lineOffset: 2", "page.html:4"},
           {kHang, "lineOffset: 100", "page.html:102"},
           {std::string("'wrapper';\n") + kHang, "lineOffset: -1", "page.html:2"},
           {one_line, "lineOffset: 5, columnOffset: 9", "page.html:6"},
           {"'wrapper';" + one_line, "columnOffset: -10", "page.html:1"},
           {kHang + std::string("//# sourceURL=own.js"), "lineOffset: 1", "own.js:2"}}) {
    EXPECT_EQ(place_of(in_vm(each.code, "{filename: 'page.html', " + each.options + "}")),
              each.place);
    EXPECT_EQ(marked_text(outcome_.err), "await new Promise(() => {});") << each.options;
    EXPECT_THAT(outcome_.err, Not(HasSubstr("wrapper")));
  }
}

INSTANTIATE_TEST_SUITE_P(Node, Sources, ::testing::ValuesIn(newest_and_oldest_node()));

constexpr const char* kTyped =
    "type Año = '😀';\r\nasync function main(\r\n): Promise<void> {\r\n"
    "  await new Promise<Año>((_: unknown) => {});\r\n}\r\nmain();\r\n";

TEST(StrippedTypes, AreShownAsTheyWereWritten) {
  for (const std::string file : {"main.mts", "main.cts", "main.ts"}) {
    const Project project;
    project.scratch.write(file, (file == "main.ts" ? "\xef\xbb\xbf" : "") + std::string(kTyped));
    project.run_script("$RUN node " + file + "; rm " + file);
    EXPECT_EQ(marked_text(run_borescope({"why", project.trace}).out),
              "await new Promise<Año>((_: unknown) => {});")
        << file;
  }
}

TEST(StrippedTypes, AreNotTakenFromAFileThatWasEditedMeanwhile) {
  const Project project;
  project.scratch.write("main.mts", kTyped);
  const Outcome outcome =
      project.run_script("$RUN sh -c 'node main.mts; sed -i s/await/yield/ main.mts'");
  EXPECT_THAT(marked_text(outcome.err), HasSubstr("await new Promise "));
}

}  // namespace
}  // namespace borescope::testing
