// The trace's format: its schema, another reader, and the files of released versions.

#include <gmock/gmock.h>

#include "core/record/events.h"
#include "core/trace/export/spool.h"
#include "tests/support/traced.h"

namespace borescope::testing {
namespace {

using Schema = nlohmann::ordered_json;

Schema schema_of(const trace::FieldInfo& field) {
  using enum trace::FieldInfo::Type;
  if (field.type == kChoice) return {{"enum", field.choices}};
  if (field.type == kBool) return {{"type", "boolean"}};
  if (field.type == kString || field.type == kText) return {{"type", "string"}};
  return {{"type", field.type == kNumber || field.type == kId ? "integer" : "number"}};
}

Schema schema_of(const record::EventInfo& event) {
  const std::string line =
      fmt::format("{}\t{}\t{}\t{}\n", event.name, event.category, event.shape, event.fields);
  const trace::RecordSet set = trace::parse_event_table(line).at(0);
  Schema fields = Schema::object();
  for (const trace::FieldInfo& field : set.fields) {
    if (field.name == "stack") {
      fields["at"] = fields["label"] = {{"type", "string"}};
    } else if (field.name != "name" && field.name != "top_level") {
      fields[field.name] = schema_of(field);
    }
  }
  fields["unfinished"] = {{"const", true}};
  Schema properties = {
      {"name", {{"const", event.name}}},
      {"cat", {{"const", event.category}}},
      {"ph", {{"const", std::string(1, event.shape)}}},
      {"args", {{"type", "object"}, {"additionalProperties", false}, {"properties", fields}}}};
  if (set.field("name") != trace::RecordSet::kAbsent) properties.erase("name");
  return {{"title", event.name}, {"description", event.description}, {"properties", properties}};
}

// All but `recorded` is written by hand. BORESCOPE_UPDATE_GOLDEN=1 renews that part.
TEST(Schema, FollowsTheEventTable) {
  Schema schema = Schema::parse(contents(source_path("traces/trace.schema.json")));
  Schema& recorded = schema["definitions"]["recorded"]["anyOf"] = Schema::array();
  for (const record::EventInfo& event : record::kEventTable) {
    if (event.shape != 'T') recorded.push_back(schema_of(event));
  }
  const std::string text = schema.dump(2) + "\n";
  EXPECT_EQ(text, golden("../traces/trace.schema.json", text));
}

Json checked(const std::string& trace) {
  const Outcome outcome = run({"node", source_path("tests/run/check_trace.mjs"), trace});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return Json::parse(outcome.out);
}

TEST(Schema, HoldsForEveryKindOfTrace) {
  const Traced hung({"--loop", "none", source_path("traces/instantiate.js")});
  EXPECT_EQ(checked(hung.path)["errors"], Json::array());
  const Traced recorded({"--wasm", source_path("traces/overrun/ledger.mjs")});
  EXPECT_EQ(checked(recorded.path)["errors"], Json::array());
  const std::string steps = hung.scratch.path("steps.json");
  run_borescope({"wasm", "run", source_path("tests/debugger/programs/shop.wat"), "--invoke", "main",
                 "-o", steps});
  EXPECT_EQ(checked(steps)["errors"], Json::array());

  Json wrong = hung.trace();
  wrong["traceEvents"].push_back(hung.events("task.post").at(0));
  wrong["traceEvents"].back()["args"]["kind"] = "unheard-of";
  EXPECT_NE(checked(hung.scratch.write("wrong.json", wrong.dump()))["errors"], Json::array());
}

TEST(DevTools, FindsEverySliceItsNestingAndItsFlows) {
  const Traced run({source_path("tests/run/programs/every-lane.mjs")});
  const Json trace = run.trace();
  const auto count = [&](const char* phase) {
    return std::ranges::count_if(trace["traceEvents"],
                                 [&](const Json& event) { return event["ph"] == phase; });
  };
  const Json read = checked(run.path);
  EXPECT_EQ(read["errors"], Json::array());
  EXPECT_EQ(read["slices"], count("X"));
  EXPECT_EQ(read["waitsInsideTurns"], events_named(trace, "loop.wait").size());
  EXPECT_GT(count("s"), 0);
  EXPECT_EQ(read["flows"], count("s"));
}

TEST(Released, FilesOfFormatOneOpenWhole) {
  const Scratch scratch;
  const std::string spool =
      scratch.write("spool", run({"gzip", "-dc", source_path("tests/run/formats/spool-1.gz")}).out);
  for (const std::string& file : {spool, source_path("traces/never-pumped.json")}) {
    const Json info = Json::parse(run_borescope({"info", "--json", file}).out);
    const std::string found = Json{{"events", info["events"]},
                                   {"categories", info["categories"]},
                                   {"problems", info["problems"]}}
                                  .dump() +
                              "\n";
    EXPECT_EQ(found,
              golden(file == spool ? "run/formats/spool-1.txt" : "run/formats/trace-1.txt", found));
    const Json finding = why(file)["findings"].at(0);
    EXPECT_EQ(finding["cause"], "loop-not-pumped");
    EXPECT_EQ(place_of(finding["origin"]), "instantiate.js:10");
  }
}

}  // namespace
}  // namespace borescope::testing
