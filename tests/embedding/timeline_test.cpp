#include "core/trace/export/spool_export.h"
#include "tests/embedding/projects.h"

namespace borescope::testing {
namespace {

// An address of the process, named afterwards from the trace's table of modules.
void expect_modules_name(const Json& trace, const std::string& address,
                         const std::string& library) {
  const Json& rows = trace["metadata"]["borescope"]["tables"]["modules"]["rows"];
  const auto loaded =
      std::ranges::find(rows, Json(library), [](const Json& row) { return row[3]; });
  ASSERT_NE(loaded, rows.end()) << rows;
  EXPECT_THAT(must_run({"llvm-readelf", "--notes", library}),
              HasSubstr("Build ID: " + (*loaded)[4].get<std::string>() + "\n"));
  const auto number = [](const std::string& hex) { return std::stoull(hex, nullptr, 16); };
  EXPECT_LT(number(address), number((*loaded)[6]));
  const std::string offset = std::format("{:#x}", number(address) - number((*loaded)[5]));
  EXPECT_THAT(must_run({"llvm-addr2line", "-f", "-e", library, offset}),
              HasSubstr("engine_collect"));
}

void expect_engine_is_recorded(const Scratch& scratch, Words command) {
  const std::string spool = scratch.path("engine.spool");
  const std::string engine = std::filesystem::canonical(scratch.path("build/libengine.so"));
  command.insert(command.end(), {scratch.path("build/app"), engine, spool});
  const Outcome outcome = run(command);
  ASSERT_EQ(outcome.status, 128 + SIGKILL) << outcome.err;
  ASSERT_THAT(outcome.out, ::testing::StartsWith("engine_collect: "));

  const Json summary = info(spool);
  // Each thread's work, the span that never ends, and the heap before and after two pauses.
  EXPECT_EQ(summary["categories"]["host"], 2 * (35'000 + 2) + 1 + 4);
  EXPECT_EQ(summary["threads"], 2);
  EXPECT_EQ(summary["gc"]["count"], 2);
  EXPECT_EQ(summary["gc"]["total_ms"], 3);
  EXPECT_EQ(summary["gc"]["worst_ms"], 2);

  // Parsing every step, unoptimised, would take seconds.
  std::string text;
  for (const auto line : trace::spool_to_json(spool).value() | std::views::split('\n')) {
    if (!std::string_view(line).starts_with(R"({"name":"step")")) text += std::string_view(line);
  }
  const Json trace = Json::parse(text);
  EXPECT_EQ(events_named(trace, "never ends").at(0)["args"]["unfinished"], true);
  EXPECT_EQ(events_named(trace, "depth").at(0)["args"]["value"], -2.5);
  EXPECT_EQ(events_named(trace, "gc.pause").at(1)["args"], Json({{"label", "full"},
                                                                 {"heap_bytes", 5ULL << 32},
                                                                 {"freed_bytes", 4096},
                                                                 {"marking_us", 500}}));
  expect_modules_name(trace, outcome.out.substr(outcome.out.find(' ')), engine);

  command.back() = scratch.path("no/folder");
  EXPECT_THAT(run(command).out, ::testing::StartsWith("log: not recording: "));
}

void expect_cross_build_works(const std::string& triple, const std::string& emulator) {
  if (!is_installed(triple + "-g++") || !is_installed(emulator)) {
    GTEST_SKIP() << "install Debian's qemu-user and g++-" << triple;
  }
  const Scratch scratch;
  build(source_path("tests/embedding/c_host"), scratch.path("build"),
        {"-DBORESCOPE_SOURCE=" + source_path(""), "-DCMAKE_SYSTEM_NAME=Linux",
         "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_C_COMPILER=" + triple + "-gcc",
         "-DCMAKE_CXX_COMPILER=" + triple + "-g++"});
  expect_engine_is_recorded(scratch, {emulator, "-L", "/usr/" + triple});
}

TEST(CApi, AnEngineInCRecordsThroughTheInstalledLibrary) {
  const Scratch scratch;
  const std::filesystem::path compiler = COMPILER;
  build(source_path("tests/embedding/c_host"), scratch.path("build"),
        {"-DCMAKE_CXX_COMPILER=" COMPILER,
         "-DCMAKE_C_COMPILER=" + (compiler.parent_path() / "clang").string(),
         "-DCMAKE_PREFIX_PATH=" + install_libraries(scratch)});
  expect_engine_is_recorded(scratch, {});
}

TEST(CApi, ASpoolFromAarch64OpensHere) {
  expect_cross_build_works("aarch64-linux-gnu", "qemu-aarch64");
}

TEST(CApi, ASpoolFromArmv7OpensHere) {
  expect_cross_build_works("arm-linux-gnueabihf", "qemu-arm");
}

}  // namespace
}  // namespace borescope::testing
