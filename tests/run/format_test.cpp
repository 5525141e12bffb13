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
  if (field.type == kString || field.type == kText || field.type == kData)
    return {{"type", "string"}};
  if (field.type == kList) return {{"type", "array"}};
  return {{"type", field.type == kNumber || field.type == kId ? "integer" : "number"}};
}

trace::RecordSet parsed(const record::EventInfo& event) {
  const std::string line =
      fmt::format("{}\t{}\t{}\t{}\n", event.name, event.category, event.shape, event.fields);
  return trace::parse_event_table(line).at(0);
}

// A row begins with its process, its thread and its time.
Schema schema_of_table(const record::EventInfo& table) {
  Schema cells = {{{"type", "integer"}}, {{"type", "integer"}}, {{"type", "number"}}};
  for (const trace::FieldInfo& field : parsed(table).fields) {
    cells.push_back(schema_of(field));
    cells.back()["title"] = field.name;
  }
  return {{"description", table.description},
          {"properties", {{"rows", {{"items", {{"items", cells}}}}}}}};
}

Schema schema_of(const record::EventInfo& event) {
  const trace::RecordSet set = parsed(event);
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

// BORESCOPE_UPDATE_GOLDEN=1 renews `recorded` and `facts`, which follow from the table.
TEST(Schema, FollowsTheEventTable) {
  Schema schema = Schema::parse(contents(source_path("traces/trace.schema.json")));
  Schema& recorded = schema["definitions"]["recorded"]["anyOf"] = Schema::array();
  for (const record::EventInfo& event : record::kEventTable) {
    if (event.shape != 'T') recorded.push_back(schema_of(event));
  }
  Schema& facts = schema["definitions"]["facts"]["properties"] = Schema::object();
  for (const record::Event table :
       {record::Event::kIsolate, record::Event::kRoot, record::Event::kCapture,
        record::Event::kNote, record::Event::kResolver, record::Event::kObject,
        record::Event::kBuiltinCall, record::Event::kGap, record::Event::kCounting,
        record::Event::kCounts, record::Event::kLook, record::Event::kHandle}) {
    facts[std::string(info(table).name)] = schema_of_table(info(table));
  }
  const std::string text = schema.dump(2) + "\n";
  EXPECT_EQ(text, golden("../traces/trace.schema.json", text));
}

template <typename Fact>
std::string declaration_of(std::string_view name) {
  std::string text = fmt::format("declare const {}: {{\n", name);
  for (std::string constant : record::Names<Fact>::kAll | std::views::transform([](auto word) {
                                return std::string(word);
                              })) {
    std::ranges::transform(constant, constant.begin(), [](unsigned char letter) {
      return letter == '-' ? '_' : std::toupper(letter);
    });
    text += fmt::format("  readonly {}: number;\n", constant);
  }
  return text + "};\n";
}

// With these, the type checker finds a probe's script that names a fact which does not exist.
TEST(Facts, AreDeclaredForTheProbesScripts) {
  std::string text =
      "// Follows core/record/facts.h. BORESCOPE_UPDATE_GOLDEN=1 ./dev test renews it.\n";
#define BORESCOPE_DECLARE(Fact, LIST) text += declaration_of<record::Fact>(#Fact);
  BORESCOPE_FACTS(BORESCOPE_DECLARE)
#undef BORESCOPE_DECLARE
  EXPECT_EQ(text, golden("../probes/v8/js/facts.d.ts", text));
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
  const Traced stuck({source_path("tests/hangs/programs/source-fails-in-a-pipe.mjs")});
  EXPECT_EQ(checked(stuck.path)["errors"], Json::array());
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

TEST(Released, ATraceOfFormatTwoOpensWhole) {
  const std::string file = source_path("tests/run/formats/trace-2.json.gz");
  const Json whole = Json::parse(run({"gzip", "-dc", file}).out);
  const Json info = Json::parse(run_borescope({"info", "--json", file}).out);
  EXPECT_EQ(info["events"], whole["traceEvents"].size());
  EXPECT_EQ(info["problems"], Json::object());
  EXPECT_EQ(place_of(why(file)["findings"].at(0)["culprit"].at(0)["at"]), "index.mjs:6");
}

}  // namespace
}  // namespace borescope::testing
