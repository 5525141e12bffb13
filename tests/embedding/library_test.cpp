#include "tests/embedding/projects.h"

namespace borescope::testing {
namespace {

const std::string kLinkedHost = build_path("tests/bin/linked_host");

constexpr const char* kCompileThenWait = R"(
(async () => {
  await WebAssembly.instantiate(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]));
  console.log('instantiated');
  await new Promise((resolve) => setTimeout(resolve, 20));
  console.log('woke');
})())";

void expect_example_works(const Scratch& scratch) {
  const std::string example = scratch.path("build/example");
  const std::string spool = scratch.path("example.spool");
  const std::string healthy = scratch.write("healthy.js", kCompileThenWait);
  EXPECT_EQ(must_run({example, healthy}), "instantiated\nwoke\n");
  EXPECT_EQ(must_run({example, healthy, spool}), "instantiated\nwoke\n");
  EXPECT_EQ(why(spool)["verdict"], "ok");
  const Json summary = info(spool);
  EXPECT_EQ(summary["wasm_jobs"]["count"], 1);
  for (const char* lane : {"pumps", "tasks", "drains"})
    EXPECT_GE(summary[lane]["count"], 2) << lane;

  must_run({example,
            scratch.write("hung.js", "(async () => {\n  await new Promise(() => {});\n})()"),
            spool});
  const Json finding = why(spool)["findings"].at(0);
  EXPECT_EQ(finding["cause"], "resolver-dropped");
  EXPECT_THAT(places_of(finding["chain"]), Contains("hung.js:2"));

  const Outcome threw = run({example, scratch.write("throws.js", R"(
    setTimeout(() => {}, 600000);
    setTimeout(() => { throw new Error('late'); }, 1);)")});
  EXPECT_EQ(threw.status, 1);
  EXPECT_EQ(threw.err, "Uncaught Error: late\n");
}

// A repository of what a host's build reads, as it is in the working tree.
std::string git_url(const Scratch& scratch) {
  const std::string repository = scratch.path("repository");
  std::filesystem::create_directories(repository + "/core");
  for (const std::string part : {"CMakeLists.txt", "cmake", "core/heap", "core/record", "probes"}) {
    std::filesystem::copy(source_path(part), std::filesystem::path(repository) / part,
                          std::filesystem::copy_options::recursive);
  }
  must_run({"git", "-C", repository, "init", "--initial-branch", "main"});
  must_run({"git", "-C", repository, "add", "."});
  must_run({"git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost",
            "-c", "commit.gpgsign=false", "commit", "--message", "Sources"});
  return "file://" + repository;
}

std::string headers_of_v8(const Scratch& scratch, int major, int minor) {
  scratch.write("v8-platform.h", "");
  scratch.write(
      "v8-version.h",
      std::format("#define V8_MAJOR_VERSION {}\n#define V8_MINOR_VERSION {}\n", major, minor));
  return scratch.folder();
}

// By the host's own option, and under `borescope run --wasm`.
void expect_wasm_is_recorded(const Scratch& scratch) {
  std::string bytes;
  for (const unsigned char byte : contents(source_path("traces/overrun/ledger.wasm"))) {
    bytes += std::to_string(byte) + ",";
  }
  const std::string script =
      scratch.write("ledger.js", "const bytes = Uint8Array.of(" + bytes + R"();
    WebAssembly.instantiate(bytes, { host: { report() {} } }).then(({ instance }) => {
      try { instance.exports.deposit(1e8, 1); } catch (error) { console.log(error.message); }
    }))");
  const std::string example = scratch.path("build/example");
  const std::string spool = scratch.path("wasm.spool");
  const std::string trace = scratch.path("wasm.json");
  EXPECT_EQ(must_run({example, script, spool}), "memory access out of bounds\n");
  run_borescope({"run", "--wasm", "-o", trace, "--", example, script});
  for (const std::string& path : {spool, trace}) {
    EXPECT_THAT(run_borescope({"replay", path}).out,
                HasSubstr("no divergence; 1 final memory state"));
    EXPECT_THAT(run_borescope({"step", path, "-e", "bt"}).out,
                ::testing::ContainsRegex("Trap: out of bounds.*deposit.*ledger.c"));
  }
}

TEST(OutsideProject, FindsTheInstalledLibrary) {
  const Scratch scratch;
  build(source_path("probes/example"), scratch.path("build"),
        {"-DCMAKE_CXX_COMPILER=" COMPILER, "-DCMAKE_CXX_FLAGS=-Wall -Wextra",
         "-DV8_ROOT=" V8_PREFIX, "-DCMAKE_PREFIX_PATH=" + install_libraries(scratch)});
  expect_example_works(scratch);
  expect_wasm_is_recorded(scratch);

  std::filesystem::remove(scratch.path("the prefix/lib/borescope/libborescope_wasm.so"));
  EXPECT_EQ(must_run({scratch.path("build/example"), scratch.path("ledger.js"),
                      scratch.path("bare.spool")}),
            "memory access out of bounds\n");
  EXPECT_THAT(run_borescope({"replay", scratch.path("bare.spool")}).out,
              HasSubstr("cannot load the recorder"));
}

TEST(OutsideProject, FetchesASharedLibraryForGccAndTheOldestV8) {
  const std::string node20 = source_path(".deps/node20");
  if (!is_installed("g++")) GTEST_SKIP() << "install Debian's g++";
  if (!std::filesystem::exists(node20)) GTEST_SKIP() << "./dev build installs Node 20";
  const Scratch scratch;
  // That V8 needs the C++ library that came with it, which is newer than the system's.
  build(source_path("probes/example"), scratch.path("build"),
        {"-DCMAKE_CXX_COMPILER=g++", "-DCMAKE_CXX_FLAGS=-fno-rtti -fno-exceptions",
         "-DBUILD_SHARED_LIBS=ON", "-DCMAKE_UNITY_BUILD=ON", "-DV8_ROOT=" + node20,
         std::format("-DCMAKE_EXE_LINKER_FLAGS=-L{0}/lib -Wl,-rpath,{0}/lib", node20),
         "-DBORESCOPE_GIT_URL=" + git_url(scratch)});
  EXPECT_THAT(must_run({"ldd", scratch.path("build/example")}), HasSubstr("libborescope_probe.so"));
  expect_example_works(scratch);
}

TEST(OutsideProject, IsToldWhenItsV8DoesNotFit) {
  const Scratch scratch;
  const std::string old_v8 = headers_of_v8(scratch, 11, 2);
  EXPECT_THAT(run({COMPILER, "-E", "-I", old_v8, "-I", source_path("probes/include"),
                   source_path("probes/include/borescope/probe.h")})
                  .err,
              HasSubstr("Borescope needs V8 11.3 or later"));
  Words options = {"-DCMAKE_CXX_COMPILER=" COMPILER, "-DV8_INCLUDE_DIR=" + old_v8,
                   "-DBORESCOPE_TOOLS=OFF", "-DCMAKE_PREFIX_PATH=" + install_libraries(scratch)};
  const Outcome from_source = configure(source_path(""), scratch.path("source"), options);
  EXPECT_NE(from_source.status, 0);
  EXPECT_THAT(from_source.err, ::testing::ContainsRegex("11.2.*at[ \n]+least[ \n]+\"11.3\""));
  const Outcome installed =
      configure(source_path("probes/example"), scratch.path("other"), options);
  EXPECT_NE(installed.status, 0);
  EXPECT_THAT(installed.err, HasSubstr("It was built for V8 "));
}

TEST(Android, TheProbeCallsOnlyWhatBionicHas) {
  const std::string known = contents(source_path("tests/embedding/bionic.txt"));
  std::istringstream needed(must_run({"llvm-nm", "--undefined-only", "--just-symbol-name",
                                      build_path("probes/v8/libborescope_probe.a")}));
  Words functions;
  for (std::string symbol; needed >> symbol;) {
    // The rest are the names of objects, of C++ and of the compiler's own support.
    if (!symbol.ends_with(':') && !symbol.starts_with('_')) functions.push_back(symbol);
  }
  EXPECT_THAT(functions, Contains("mmap64"));
  std::erase_if(functions,
                [&](const std::string& name) { return known.contains('\n' + name + '\n'); });
  EXPECT_THAT(functions, ::testing::IsEmpty()) << "If Bionic has them, add them to bionic.txt.";
}

TEST(Android, TheProbeCompilesForArmv7) {
  if (!is_installed("arm-linux-gnueabihf-g++")) {
    GTEST_SKIP() << "install Debian's g++-arm-linux-gnueabihf";
  }
  std::string sources;
  for (const char* folder : {"probes/v8", "probes/wasm"}) {
    for (const auto& file : std::filesystem::directory_iterator(source_path(folder))) {
      if (file.path().extension() == ".cpp") sources += "#include <" + file.path().string() + ">\n";
    }
  }
  const Outcome outcome = run({"arm-linux-gnueabihf-g++", "-std=c++20", "-fsyntax-only", "-isystem",
                               std::string(V8_PREFIX) + "/include/node", "-I", source_path(""),
                               "-I", source_path("probes/include"), "-xc++", "-"},
                              {.input = sources});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

TEST(LinkedHost, KeepsItsHookAndControllerWhileAttachedAndAfter) {
  const std::string plain = must_run({kLinkedHost, "hooks"});
  EXPECT_THAT(plain,
              ::testing::MatchesRegex("(hook calls: [1-9][0-9]+\n){4}"
                                      "compiles: 4, ended: 4, unwanted: 0, saw others: 1\n"));
  const Scratch scratch;
  const Traced traced({"--", kLinkedHost, "hooks"});
  EXPECT_EQ(traced.outcome.out, plain);
  EXPECT_EQ(must_run({kLinkedHost, "hooks", scratch.path("early")}), plain);
  EXPECT_EQ(must_run({kLinkedHost, "late-start", scratch.path("late")}), plain);
  // Two of its four scripts run while it is attached, and the preload records none a second time.
  for (const std::string& path : {traced.path, scratch.path("early"), scratch.path("late")}) {
    const Json summary = info(path);
    EXPECT_EQ(summary["wasm_jobs"]["count"], 2) << path;
    EXPECT_EQ(summary["gc"]["count"], 0) << path;
    EXPECT_EQ(why(path)["verdict"], "ok") << path;
  }
}

TEST(LinkedHost, HearsOfAnUnusableSpoolThroughItsLogAndGoesOn) {
  const Scratch scratch;
  const std::string plain = must_run({kLinkedHost, "hooks"});
  must_run({"mkfifo", scratch.path("pipe")});
  for (const auto& [path, reason] :
       {std::pair(scratch.path("no/folder"), "No such file or directory"),
        std::pair(scratch.path("pipe"), "File exists")}) {
    const Outcome outcome = run({kLinkedHost, "hooks", path});
    EXPECT_EQ(outcome.out,
              std::format("log: not recording: cannot use {}: {}\n{}", path, reason, plain));
    EXPECT_EQ(outcome.err, "");
  }
  EXPECT_TRUE(std::filesystem::is_fifo(scratch.path("pipe")));
}

TEST(LinkedHost, AWatchdogsCaptureNamesTheStuckFunctionOnAnotherMachine) {
  const Scratch device;
  const Scratch desktop;
  const std::string spool = desktop.path("copied.spool");
  must_run({"strip", "-o", device.path("linked_host"), kLinkedHost});
  ASSERT_EQ(run({device.path("linked_host"), "stuck", spool}).status, 128 + SIGKILL);
  const auto report = [&](const std::string& symbols) {
    return run_borescope({"why", spool}, {.environment = {"BORESCOPE_SYMBOLS=" + symbols}}).out;
  };
  EXPECT_THAT(report(""), HasSubstr("[thread-blocked]"));
  EXPECT_THAT(report(""), HasSubstr("? (linked_host+0x"));
  EXPECT_THAT(report(build_path("tests/bin")), HasSubstr("block_for_ever (linked_host+0x"));
  // Another build under the same name must lend no names.
  std::filesystem::copy(build_path("bin/borescope"), desktop.path("linked_host"));
  EXPECT_EQ(report(desktop.folder()), report(""));
}

}  // namespace
}  // namespace borescope::testing
