// The same programs natively under gdb, and as Wasm under our prompt.

#include "tests/debugger/toolchains.h"
#include "tests/debugger/transcript.h"

namespace borescope::replay {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kAbsent = "<optimized out>";

struct Build {
  std::string file;
  std::string level;
  std::string version;
};

void PrintTo(const Build& build, std::ostream* stream) {
  *stream << build.file << "-O" << build.level << "-dwarf" << build.version;
}

// The expressions to show, by line.
std::map<std::string, std::vector<std::string>> marks_of(const std::string& file) {
  constexpr std::string_view kMark = "// SHOW ";
  std::map<std::string, std::vector<std::string>> marks;
  int number = 0;
  for (const std::string& line :
       split(testing::contents(testing::source_path("tests/debugger/programs/" + file)), "\n")) {
    ++number;
    if (!line.contains(kMark)) continue;
    marks[fmt::format("{}:{}", file, number)] =
        split(line.substr(line.find(kMark) + kMark.size()), "; ");
  }
  return marks;
}

// Whether `ours` is `theirs`, but for the parts that are optimized out.
bool agrees(const std::string& ours, const std::string& theirs) {
  std::string pattern;
  for (const std::string& part : split(ours, kAbsent)) {
    pattern += std::regex_replace(part, std::regex(R"([^\w ])"), R"(\$&)") + ".+";
  }
  return std::regex_match(theirs + "!", std::regex(pattern.substr(0, pattern.size() - 2) + "!"));
}

class BesideGdb : public ::testing::TestWithParam<Build> {
 protected:
  void SetUp() override {
    if (!testing::has_toolchains()) GTEST_SKIP() << testing::kNoToolchains;
    scratch_.write(file_,
                   testing::contents(testing::source_path("tests/debugger/programs/" + file_)));
    const auto& [file, level, version] = GetParam();
    if (is_rust_) {
      testing::build(scratch_, {"rustc", "-g", "-Copt-level=" + level, "-Cdwarf-version=" + version,
                                "--target=wasm32-unknown-unknown", "--crate-type=cdylib", file});
    } else {
      testing::build_with_emscripten(scratch_, file, {"-O" + level, "-gdwarf-" + version},
                                     {"-sEXPORTED_FUNCTIONS=_run,_main", "-o", "values.js"});
    }
  }

  // "values.cpp:12 price = 0.25", in the order of the run. The native build is never optimised.
  const std::vector<std::string>& gdbs_values() {
    static std::map<std::string, std::vector<std::string>> known;
    std::vector<std::string>& values = known[file_];
    if (!values.empty()) return values;
    testing::build(scratch_, {is_rust_ ? "rustc" : "g++", "-g", file_, "-o", "native"});
    std::string script = "set print null-stop\nset print static-members off\nset width 0\n";
    if (is_rust_) {
      const std::string printers = testing::source_path(".deps/rust/lib/rustlib/etc");
      script += fmt::format(
          "python import sys; sys.dont_write_bytecode = True; sys.path.append('{0}')\n"
          "source {0}/gdb_load_rust_pretty_printers.py\n",
          printers);
    }
    for (const auto& [line, expressions] : marks_of(file_)) {
      script += fmt::format("break {}\ncommands\nsilent\n", line);
      for (const std::string& each : expressions) {
        script += fmt::format("echo @{} {} =\\040\noutput {}\necho \\n\n", line, each, each);
      }
      script += "continue\nend\n";
    }
    const testing::Outcome outcome = testing::run(
        {"gdb", "-batch", "-nx", "-x", scratch_.write("script", script + "run\n"), "native"},
        {.folder = scratch_.folder()});
    EXPECT_THAT(outcome.out, HasSubstr("exited normally")) << outcome.err;
    for (const std::string& line : split(outcome.out, "\n")) {
      if (line.starts_with('@')) values.push_back(without_addresses(line.substr(1)));
    }
    return values;
  }

  // An optimised line may begin anywhere, so there it stops in the call that the line makes.
  std::vector<std::string> our_values() {
    Transcript say(scratch_.path("values.wasm"), {.function = "run"});
    const auto marks = marks_of(file_);
    if (is_optimised_) say("break stop");
    for (const std::string& line : std::views::keys(marks)) {
      if (!is_optimised_) say("break " + line);
    }
    std::vector<std::string> values;
    while (say("continue").starts_with("Breakpoint")) {
      if (is_optimised_) say("up");
      if (!marks.contains(say.line())) continue;
      for (const std::string& each : marks.at(say.line())) {
        std::string value = without_addresses(say("print " + each));
        const bool is_absent =
            value.ends_with("optimized out") || value.contains("there is no variable");
        if (is_absent && is_optimised_) value = kAbsent;
        values.push_back(fmt::format("{} {} = {}", say.line(), each, value));
      }
    }
    return values;
  }

  // Optimised code moves a value between locals and the stack, and uses those again for others.
  void expect_constants_at_every_step() {
    Transcript say(scratch_.path("values.wasm"), {.function = "run"});
    int compared = 0;
    for (say("advance scalars"); say.session.frame()->name().starts_with("scalars"); say("nexti")) {
      const Scope scope = say.session.scope();
      for (const auto& [name, datum] : scope.variables()) {
        if (!datum.absence.empty()) continue;
        const std::string value = fmt::format(" {} = {}", name, datum_text(scope.reader(), datum));
        EXPECT_THAT(gdbs_values(), ::testing::Contains(::testing::EndsWith(value)));
        ++compared;
      }
    }
    EXPECT_GT(compared, 300);
  }

  testing::Scratch scratch_;
  const std::string file_ = GetParam().file;
  const bool is_rust_ = file_.ends_with(".rs");
  const bool is_optimised_ = GetParam().level != "0";
};

void expect_library_of_cpp(Transcript& say) {
  EXPECT_EQ(without_addresses(say("p owned")), "std::unique_ptr = ADDRESS -> {x = 10, y = 8}");
  EXPECT_EQ(without_addresses(say("p again")),
            R"(std::shared_ptr (use count 2) = ADDRESS -> "kept")");
  EXPECT_EQ(say("p some"), "std::optional = 10");
  EXPECT_EQ(say("p none"), "std::nullopt");
  EXPECT_EQ(say("p view"), R"("ada")");
  EXPECT_EQ(say("p owned->y + *some + rows[1][1].x + numbers.size()"), "26");
  EXPECT_EQ(say(R"(p words[0] == "ada" && lengthy != "ada" && owned && !none)"), "true");
  EXPECT_EQ(say("p numbers[3]"), "error: there is no element 3 among 3");
  EXPECT_THAT(say("p/r numbers"), HasSubstr("__begin_ = 0x"));
}

void expect_library_of_rust(Transcript& say) {
  EXPECT_EQ(say("p slice"), "&[i32](size=2) = {2, 3}");
  EXPECT_THAT(without_addresses(say("p boxed")),
              HasSubstr("ADDRESS -> values::Point {x: 10, y: 1}"));
  EXPECT_EQ(without_addresses(say("p again")), R"(Rc(strong=2) = ADDRESS -> "ada")");
  EXPECT_EQ(say("p boxed.x + numbers[2] + names.len()"), "15");
  EXPECT_EQ(say(R"(p maybe.0 == "ada" && text == "lovelace")"), "true");
  EXPECT_THAT(say("ptype maybe"), HasSubstr("    None,\n    Some(alloc::string::String),\n"));
}

TEST_P(BesideGdb, AValueIsRightOrOptimizedOut) {
  const std::vector<std::string>& theirs = gdbs_values();
  const std::vector<std::string> ours = our_values();
  ASSERT_EQ(ours.size(), theirs.size());
  std::size_t whole = 0;
  for (std::size_t index = 0; index < ours.size(); ++index) {
    whole += ours[index] == theirs[index];
    EXPECT_TRUE(agrees(ours[index], theirs[index]))
        << "ours: " << ours[index] << "\ngdb:  " << theirs[index];
  }
  RecordProperty("whole", fmt::format("{} of {}", whole, ours.size()));
  EXPECT_GE(whole, is_optimised_ ? ours.size() / 3 : ours.size());
  if (is_optimised_ && !is_rust_) expect_constants_at_every_step();
  if (is_optimised_) return;

  Transcript say(scratch_.path("values.wasm"), {.function = "run"});
  say("advance " + marked_line(file_, "LIBRARY"));
  is_rust_ ? expect_library_of_rust(say) : expect_library_of_cpp(say);
}

INSTANTIATE_TEST_SUITE_P(
    Values, BesideGdb,
    ::testing::Values(Build{"values.cpp", "0", "4"}, Build{"values.cpp", "0", "5"},
                      Build{"values.cpp", "2", "4"}, Build{"values.cpp", "2", "5"},
                      Build{"values.rs", "0", "4"}, Build{"values.rs", "0", "5"},
                      Build{"values.rs", "2", "4"}, Build{"values.rs", "2", "5"}));

TEST(RustPanic, GivesItsMessageAndLeavesTheRunAsItWas) {
  if (!testing::has_toolchains()) GTEST_SKIP() << testing::kNoToolchains;
  const testing::Scratch scratch;
  testing::build(scratch, {"rustc", "-g", "--target=wasm32-unknown-unknown", "--crate-type=cdylib",
                           testing::source_path("tests/debugger/programs/values.rs")});
  Transcript fixed(scratch.path("values.wasm"), {.function = "fail", .arguments = {"0"}});
  EXPECT_THAT(fixed("c"), ::testing::StartsWith("Panic: a fixed message\n"));
  Transcript say(scratch.path("values.wasm"), {.function = "fail", .arguments = {"7"}});
  const std::string untouched = say("x/8xw 0");
  EXPECT_THAT(say("c"), ::testing::StartsWith("Panic: no account: \"code 7\"\n"));
  EXPECT_EQ(say.session.frame()->name(), "fail");
  EXPECT_EQ(say("info args"), "code = 7");
  EXPECT_EQ(say("x/8xw 0"), untouched);
}

}  // namespace
}  // namespace borescope::replay
