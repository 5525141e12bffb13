#include "core/base/source_map.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/base/base64.h"
#include "tests/support/support.h"

namespace borescope {
namespace {

using Kind = SourceMapError::Kind;

// "file:line:column", counted from 0, or nothing.
std::string origin(const SourceMap& map, std::uint32_t line, std::uint32_t column) {
  const SourceMap::Segment* found = map.find(line, column);
  return found
             ? fmt::format("{}:{}:{}", map.sources[found->source].file, found->line, found->column)
             : "";
}

std::string map_of(const std::string& source, const std::string& more = "") {
  return R"({"version": 3, "mappings": "AAEI", )" + more + R"("sources": [)" + source + "]}";
}

TEST(SourceMap, SourcesAreUrls) {
  const std::pair<std::string, std::string> cases[] = {
      {map_of(R"("../%5Bid%5D/p%C3%A1gina.ts")"), "/app/[id]/página.ts"},
      {map_of(R"("a.vue?vue&type=script#x")"), "/app/dist/a.vue"},
      {map_of(R"("./a:b.ts")"), "/app/dist/a:b.ts"},
      {map_of(R"("file://localhost/src/a%20b.ts")"), "/src/a b.ts"},
      {map_of(R"("webpack://app/src/a.ts")"), "webpack://app/src/a.ts"},
      {map_of(R"("a.ts")", R"("sourceRoot": "../src",)"), "/app/src/a.ts"},
      {map_of(R"("a.ts")", R"("sourceRoot": "file:///src/",)"), "/src/a.ts"},
      {map_of("null", R"("sourceRoot": "src",)"), ""}};
  for (const auto& [json, file] : cases) {
    EXPECT_EQ(origin(SourceMap::parse(json, "/app/dist").value(), 0, 0), file + ":2:4");
  }
}

TEST(SourceMap, ANameThatWasNotEscapedFindsItsFile) {
  const testing::Scratch scratch;
  const std::string file = scratch.write("c#/100%25.ts", "");
  EXPECT_EQ(SourceMap::parse(map_of(R"("c#/100%25.ts")"), scratch.folder())->sources[0].file, file);
}

TEST(SourceMap, SectionsAreShiftedAndEndWhereTheNextBegins) {
  const SourceMap map = SourceMap::parse(R"({"version": 3, "sections": [
    {"offset": {"line": 0, "column": 0}, "map": {"version": 3, "sources": ["a"], "mappings": "AAAA"}},
    {"offset": {"line": 0, "column": 10},
     "map": {"version": 3, "sources": ["b"], "ignoreList": [0], "mappings": "EACA;AACA"}}]})")
                            .value();
  EXPECT_EQ(origin(map, 0, 9), "a:0:0");
  EXPECT_EQ(origin(map, 0, 11), "");
  EXPECT_EQ(origin(map, 0, 12), "b:1:0");
  EXPECT_EQ(origin(map, 1, 0), "b:2:0");
  EXPECT_FALSE(map.sources[0].is_ignored);
  EXPECT_TRUE(map.sources[1].is_ignored);
}

TEST(SourceMap, WhatIsNotUnicodeKeepsItsWidth) {
  const auto map =
      SourceMap::parse(map_of(R"("a")", R"("sourcesContent": ["\ud800 \ud83d\ude00 \udc00 \\ud800 )"
                                        "\xe9\"],"));
  EXPECT_EQ(map.value().sources[0].content, "\ufffd \U0001f600 \ufffd \\ud800 \ufffd");
}

TEST(SourceMap, IsFoundByItsUrl) {
  const testing::Scratch scratch;
  const std::string json = map_of(R"("a.ts")");
  scratch.write("maps/x y.map", ")]}'\n" + json);
  scratch.write("maps/marked.map", "\xef\xbb\xbf" + json);
  for (const std::string& url :
       {std::string("maps/x%20y.map?v=3#top"), std::string("maps/marked.map"),
        "file://" + scratch.path("maps/x%20y.map")}) {
    EXPECT_EQ(SourceMap::load(url, scratch.folder()).value().sources[0].file,
              scratch.path("maps/a.ts"));
  }
  const std::string inline_map = "data:application/json;charset=utf-8;base64," + to_base64(json);
  EXPECT_EQ(SourceMap::load(inline_map, "dist").value().sources[0].file, "dist/a.ts");
  EXPECT_EQ(SourceMap::load(inline_map, "app://host/js").value().sources[0].file,
            "app://host/js/a.ts");
}

TEST(SourceMap, OneThatCannotBeUsedSaysWhy) {
  EXPECT_EQ(SourceMap::load("lost.map", "/nowhere").error().kind, Kind::kMissing);
  EXPECT_EQ(SourceMap::load("app://host/a.map", "").error().kind, Kind::kRemote);
  for (const char* json :
       {"", "[]", R"({"version": 4, "sources": [], "mappings": ""})", R"({"sections": [{}]})",
        R"({"sources": ["a"], "mappings": "AA"})", R"({"sources": ["a"], "mappings": "ACAA"})",
        R"({"sources": ["a"], "mappings": "ggggggE"})"}) {
    EXPECT_EQ(SourceMap::parse(json).error().kind, Kind::kMalformed) << json;
  }
}

TEST(SourceMap, AgreesWithTc39OnEveryValidMap) {
  const std::optional<std::string> folder = testing::corpus_path("source-map-tests");
  if (!folder || !std::filesystem::exists(*folder)) GTEST_SKIP() << testing::kNoCorpora;
  const auto suite =
      nlohmann::json::parse(testing::contents(*folder + "/source-map-spec-tests.json"));
  int checked = 0;
  for (const nlohmann::json& test : suite["tests"]) {
    if (test["sourceMapIsValid"] == false) continue;
    const auto map = SourceMap::parse(
        testing::contents(*folder + "/resources/" + test["sourceMapFile"].get<std::string>()));
    ASSERT_TRUE(map) << test["name"];
    for (const nlohmann::json& action : test.value("testActions", nlohmann::json::array())) {
      if (action["actionType"] != "checkMapping") continue;
      const nlohmann::json& source = action["originalSource"];
      EXPECT_EQ(origin(*map, action["generatedLine"], action["generatedColumn"]),
                action["originalLine"].is_null()
                    ? ""
                    : fmt::format("{}:{}:{}", source.is_null() ? "" : source.get<std::string>(),
                                  action["originalLine"].dump(), action["originalColumn"].dump()))
          << test["name"];
      ++checked;
    }
  }
  EXPECT_GT(checked, 50);
}

}  // namespace
}  // namespace borescope
