// What a heap and the source say of the cause. The marks in the programs are model-labelled.

#include <gmock/gmock.h>

#include "tests/attach/subject.h"

namespace borescope::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AnyOfArray;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

std::string hang(const std::string& name) {
  return source_path("tests/hangs/programs/" + name);
}

// Its first finding. One that never comes to rest is asked until it shows `expected`.
Json finding_of(const std::string& file, const std::string& node, const std::string& expected) {
  const Subject subject(kept_alive(file, node));
  Json finding;
  for (int tries = 0; tries < 10 && !finding.dump().contains(expected); ++tries) {
    usleep(300'000);
    const Json report = subject.attach().report;
    if (!report.is_null()) finding = report.value("/findings/0"_json_pointer, Json());
  }
  return finding;
}

Json traced_findings_of(const std::string& file) {
  return Traced({"--timeout", "2.5", file}).why()["findings"];
}

// Its holder's own wait, for a timer, may be listed first.
Json finding_at_the_lock(const Json& findings) {
  const auto found = std::ranges::find_if(
      findings, [](const Json& finding) { return finding["cause"] != "external-wait"; });
  return found == findings.end() ? Json() : *found;
}

void expect_marked_lines(const fs::path& file, const Json& finding) {
  SCOPED_TRACE(file.string() + "\n" + finding.dump());
  ASSERT_FALSE(finding.is_null());
  const bool is_elsewhere = file.stem().string().starts_with("leaked-in-another-file");
  const Words marks = marked_places(
      is_elsewhere ? fs::path(program("locks/lib/import-rows.mjs")) : file, "CULPRIT");
  const Words blamed = places_of_clues(finding["culprit"]);
  ASSERT_EQ(blamed.empty(), marks.empty());
  if (!marks.empty()) EXPECT_THAT(blamed[0], AnyOfArray(marks));
  EXPECT_THAT(places_of_clues(finding["evidence"]), IsSupersetOf(marked_places(file, "HOLDS")));
}

TEST(Culprits, OfALockAreThoseMarkedAndNoOthers) {
  for (const fs::path& file : fs::directory_iterator(program("locks"))) {
    if (!fs::is_directory(file))
      expect_marked_lines(file, finding_of(file, all_nodes()[0], "resolve\"]"));
  }
}

TEST(Culprits, OfALockThatIsInUseOrNestedAreTheSameInATracedRun) {
  for (const std::string name :
       {"held-by-a-slow-call", "held-by-given-work", "held-by-work-that-a-helper-hands-on",
        "another-objects-lock-is-in-use", "two-locks-through-one-helper", "nested-through-a-helper",
        "nested-on-two-paths", "opposite-orders", "two-accounts", "leaked-before-the-try"}) {
    const std::string file = program("locks/" + name + ".mjs");
    expect_marked_lines(file, finding_at_the_lock(traced_findings_of(file)));
  }
}

TEST(Culprits, OfALockThatOtherCodeReleasesAreNamedOnlyOnceThatCannotCome) {
  for (const fs::path& file : fs::directory_iterator(program("later-releases"))) {
    const Json findings = traced_findings_of(file);
    // Where a child or a timer is seen to hold the lock, the wait for it is external too.
    const Json finding = finding_at_the_lock(findings);
    expect_marked_lines(file, finding.is_null() ? findings.at(0) : finding);
  }
}

TEST(Culprits, AreThoseOfATracedRunWhereTheSourceShowsThem) {
  for (const std::string& node : {all_nodes().front(), all_nodes().back()}) {
    for (const char* name :
         {"async-mutex-leaked.mjs", "lock-leaks-on-a-throw.mjs", "lock-taken-twice.mjs",
          "p-limit-nested.mjs", "refresh-awaits-itself.mjs"}) {
      const Json finding = finding_of(hang(name), node, R"("culprit":[{)");
      EXPECT_THAT(places_of_clues(finding["culprit"]),
                  Contains(marked_places(hang(name), "CULPRIT")[0]))
          << node << finding;
    }
  }
}

TEST(Culprits, OfACycleOfModulesIsTheImport) {
  const Json finding = finding_of(hang("tla-import-cycle.mjs"), all_nodes()[0], "await-cycle");
  EXPECT_THAT(places_of_clues(finding["culprit"]), Contains("tla-import-cycle-plugin.mjs:1"));
}

TEST(Culprits, AStreamThatAnotherKindFeedsIsNotCalledUnfed) {
  const Json finding = finding_of(program("fed-by-a-look-alike.mjs"), all_nodes()[0], "finish");
  EXPECT_EQ(finding.at("culprit"), Json::array());
}

TEST(Causes, AreToldFromWhatTheObjectsAreDoing) {
  const std::pair<const char*, const char*> cases[] = {
      {"child-stdout-unread.mjs", "nothing reads its stdout"},
      {"source-fails-in-a-pipe.mjs", "failed, and pipe() does not pass that on"},
      {"finish-without-end.mjs", "was never ended"},
      {"download-stalls.mjs", "external-wait"},
      {"drain-never-comes.mjs", "has nothing to drain"},
      {"kills-then-waits.mjs", "has already ended"},
      {"polls-with-microtasks.mjs", "microtask-starvation"},
      {"spins-on-a-flag.mjs", "thread-blocked"},
      {"vm-own-microtask-queue.mjs", "microtasks-not-drained"}};
  for (const std::string& node : {all_nodes().front(), all_nodes().back()}) {
    for (const auto& [name, told] : cases) {
      const Json finding = finding_of(hang(name), node, told);
      ASSERT_THAT(finding.dump(), HasSubstr(told)) << node << " " << name;
      EXPECT_THAT(places_of(finding["chain"]), Contains(marked_places(hang(name), "STUCK")[0]));
    }
  }
}

}  // namespace
}  // namespace borescope::testing
