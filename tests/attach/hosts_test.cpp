#include <gmock/gmock.h>

#include "tests/attach/subject.h"

namespace borescope::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const Words kFaults = {"leak", "deadlock", "cycle", "none"};

void expect_verdict(const Subject& bank, const std::string& fault, const Attached& attached) {
  SCOPED_TRACE(fault + "\n" + attached.outcome.err);
  EXPECT_TRUE(bank.still_beats());
  ASSERT_EQ(attached.outcome.status, fault == "none" ? 0 : 1);
  if (fault == "none") {
    EXPECT_EQ(attached.report["verdict"], "ok");
    return;
  }
  EXPECT_EQ(attached.report["findings"].size(), 1);
  if (fault == "cycle") {
    EXPECT_EQ(attached.first()["cause"], "await-cycle");
    EXPECT_THAT(attached.chain(), Contains(marked("bank.js", "CYCLE")));
    return;
  }
  EXPECT_THAT(attached.chain(),
              ElementsAre(::testing::_, marked("bank.js", fault == "leak" ? "LEAK" : "DEADLOCK"),
                          marked("bank.js", "INNER")));
  EXPECT_THAT(attached.first()["held_by"].get<Words>(),
              ElementsAre(::testing::AnyOf("ledgerLock", fault == "leak" ? "" : "auditLock"),
                          "waiting", "[0]", "resolve"));
  EXPECT_EQ(place_of(attached.first().value("/culprit/0/at"_json_pointer, Json())),
            attached.chain()[1]);
}

Words chromium_showing(const std::string& query) {
  Words command = {"chromium",
                   "--headless",
                   "--disable-gpu",
                   "--disable-quic",
                   "--no-first-run",
                   "--disable-background-networking",
                   "--disable-component-update",
                   "--disable-sync",
                   "--allow-file-access-from-files",
                   "--enable-logging=stderr",
                   "--user-data-dir=profile",
                   "--remote-debugging-port=0",
                   "file://" + program("page.html?" + query)};
  if (geteuid() == 0) command.emplace_back("--no-sandbox");
  return command;
}

bool has(const std::string& name) {
  return run({"sh", "-c", "command -v " + name}).status == 0;
}

TEST(Hosts, EachNodeByItsPid) {
  for (const std::string& node : all_nodes()) {
    for (const std::string& fault : kFaults) {
      SCOPED_TRACE(node);
      const Subject bank(node_running("host.mjs", {fault}, node));
      expect_verdict(bank, fault, bank.attach());
      EXPECT_FALSE(bank.listens());
    }
  }
}

TEST(Hosts, AWorkerOfNode) {
  for (const std::string& node : {all_nodes().front(), all_nodes().back()}) {
    const Subject bank(node_running("host.mjs", {"leak", "worker"}, node));
    expect_verdict(bank, "leak", bank.attach());
    EXPECT_THAT(run_borescope({"attach", "--list", bank.pid}).out,
                HasSubstr("\nworker\t[worker 1]"));
  }
}

TEST(Hosts, Deno) {
  for (const std::string& fault : kFaults) {
    const Subject bank(
        {"deno", "run", "--allow-all", "--inspect=127.0.0.1:0", program("host.mjs"), fault});
    expect_verdict(bank, fault, bank.ask({"attach", bank.address()}));
  }
}

TEST(Hosts, TheBareHost) {
  for (const std::string& fault : kFaults) {
    const Scratch scratch;
    const std::string script =
        scratch.write("bank.js", contents(program("bank.js")) +
                                     "startBank(scriptArgs[0], () => console.log('beat'));");
    const Subject bank(
        {build_path("bin/borescope-shell"), "--inspect=0", "complete", script, fault});
    expect_verdict(bank, fault, bank.ask({"attach", bank.address()}));
  }
}

TEST(Hosts, APageOfChromium) {
  if (!has("chromium")) GTEST_SKIP() << "chromium is not on the PATH";
  for (const std::string& fault : kFaults) {
    const Subject bank(chromium_showing(fault));
    expect_verdict(bank, fault, bank.ask({"attach", bank.address()}));
  }
}

TEST(Hosts, AWorkerOfChromiumByThePagesOwnAddress) {
  if (!has("chromium")) GTEST_SKIP() << "chromium is not on the PATH";
  const Subject bank(chromium_showing("leak&worker"));
  const std::string listed = run_borescope({"attach", "--list", bank.address()}).out;
  std::smatch page;
  ASSERT_TRUE(std::regex_search(listed, page, std::regex("page\tBank\t(.*)\nworker\t"))) << listed;
  expect_verdict(bank, "leak", bank.ask({"attach", page[1]}));
}

TEST(Hosts, AScriptInsideAPageKeepsItsLines) {
  if (!has("chromium")) GTEST_SKIP() << "chromium is not on the PATH";
  const Subject bank(chromium_showing("none&inline"));
  const Attached attached = bank.ask({"attach", bank.address()});
  EXPECT_THAT(attached.chain(), ElementsAre(marked("page.html", "INLINE")));
  EXPECT_THAT(attached.outcome.err, HasSubstr("window.onPaid = resolve"));
}

}  // namespace
}  // namespace borescope::testing
