// Ordinary ways to start and to stop a program, each tried plain and traced.

#include <gmock/gmock.h>

#include "tests/run/project.h"

namespace borescope::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::StartsWith;

enum class Seen : std::uint8_t {
  kHang,      // It is traced, and the hang of hung.cjs is found.
  kUntraced,  // It cannot be traced, and `run` says so.
  kStopped,   // The shell's own words about a signal differ, so standard error is not compared.
};

struct Way {
  std::string name;
  std::string script;
  Seen seen = Seen::kHang;
  int status = 0;
  std::size_t left_running = 0;
  int first_node = 20;
};

void PrintTo(const Way& way, std::ostream* out) {
  *out << way.name;
}

std::string in_worker(const std::string& options) {
  return "$RUN node -e \"new (require('worker_threads').Worker)('./hung.cjs', " + options + ")\"";
}

std::vector<Way> ways_to_start() {
  return {
      {"npm", "$RUN npm run -s plain"},
      {"npm_with_options", "$RUN npm run -s options"},
      {"npm_with_default_options", "$RUN npm run -s default"},
      {"npmrc", "echo node-options=--no-warnings >.npmrc; $RUN npm run -s plain"},
      {"pnpm", "$RUN pnpm -s run options"},
      {"yarn", "$RUN yarn -s run options"},
      {"cross_env", "$RUN npm run -s cross"},
      {.name = "node_run", .script = "$RUN node --run options", .first_node = 22},
      {"own_options", "NODE_OPTIONS='--import ./preload.mjs' $RUN node hung.cjs"},
      {"empty_options", "NODE_OPTIONS= $RUN node hung.cjs"},
      {"env_file",
       "echo 'NODE_OPTIONS=--import ./preload.mjs' >.env; $RUN node --env-file=.env hung.cjs"},
      {"env_file_under_npm",
       "echo 'NODE_OPTIONS=--import ./preload.mjs' >.env; "
       "$RUN npm exec -s -c 'node --env-file .env hung.cjs'"},
      {.name = "config_file",
       .script = R"(echo '{"nodeOptions": {"import": ["./preload.mjs"]}}' >node.config.json
                    $RUN node --no-warnings --experimental-default-config-file hung.cjs)",
       .first_node = 22},
      {"env_i", "$RUN env -i A=1 $(command -v node) hung.cjs"},
      {"env_i_and_a_shell",
       "$RUN env -i PATH=$PATH sh -c 'env | cut -d= -f1; cd .; env -u PWD node hung.cjs'"},
      {"own_preload", "$RUN env LD_PRELOAD=libm.so.6 node hung.cjs"},
      {"child_with_own_env",
       "$RUN node -e \"child_process.fork('hung.cjs', {env: {A: '1'}, execArgv: []})\""},
      {"worker_with_own_env", in_worker("{env: {A: '1'}}")},
      {"worker_with_own_options",
       in_worker("{env: {NODE_OPTIONS: '--no-warnings'}, execArgv: []}")},
      {"worker_with_own_arguments", in_worker("{execArgv: ['--no-warnings']}")},
      {"permission_as_an_argument", "$RUN node hung.cjs --permission"},
      {"permission",
       "flag=$(node --help | grep -oE -m1 -e '--(experimental-)?permission\\b')\n"
       "$RUN node --no-warnings $flag --allow-fs-read=${PWD%-*}-* hung.cjs",
       Seen::kUntraced},
      {"no_addons", "$RUN node --no-addons hung.cjs", Seen::kUntraced},
      {"timeout_that_does_not_fire", "timeout 100 $RUN timeout 100 node hung.cjs"},
      {"shell_loop", "for i in 1 2; do $RUN node hung.cjs; done"},
      {"pipe", "$RUN node hung.cjs | cat"},
      {"script_with_no_first_line", "echo node hung.cjs >start; chmod +x start; $RUN ./start"},
      {"nohup_and_setsid", "nohup $RUN setsid -w node hung.cjs"},
      {"closed_streams", "$RUN sh -c 'ls /proc/self/fd; node hung.cjs' <&- 2>&-"},
      {"ulimit_c", "ulimit -c 0; $RUN node hung.cjs"},
      {"ulimit_d", "ulimit -d 1000000; $RUN node hung.cjs"},
      {"ulimit_f", "ulimit -f 4096; $RUN node hung.cjs"},
      {"ulimit_f_below_a_spool", "ulimit -f 100; $RUN node hung.cjs", Seen::kUntraced},
      {"ulimit_l", "ulimit -l 0; $RUN node hung.cjs"},
      {"ulimit_n", "ulimit -n 32; $RUN node hung.cjs"},
      {"ulimit_s", "ulimit -s 2048; $RUN node hung.cjs"},
      {"ulimit_t", "ulimit -t 100; $RUN node hung.cjs"},
      {"ulimit_v", "ulimit -v 4000000; $RUN node hung.cjs"},
  };
}

std::vector<Way> ways_to_stop() {
  const auto way = [](std::string name, const std::string& start, const std::string& stop,
                      int status, std::size_t left_running = 0) {
    return Way{std::move(name),
               "ulimit -c 0; set -m\n" + start + " &\nready; " + stop + "; wait $!", Seen::kStopped,
               status, left_running};
  };
  const std::string waits = "$RUN node waits.cjs";
  const std::string in_shell = "$RUN sh -c 'node waits.cjs; echo after'";
  std::vector<Way> ways = {
      way("handled_TERM", waits + " SIGTERM", "kill -TERM $!", 7),
      way("handled_INT", waits + " SIGINT", "kill -INT -$!", 7),
      way("reloads", waits + " SIGHUP SIGUSR2",
          "kill -HUP $!; ready; kill -HUP $!; ready; kill -USR2 $!; ready; kill -TERM $!", 143),
      way("TERM_to_a_shell_alone", in_shell, "kill -TERM $!", 143, 1),
      way("TERM_to_the_group", in_shell, "kill -TERM -$!", 143),
      way("KILL_to_the_group", in_shell, "kill -KILL -$!", 137),
      way("npm_start", "$RUN npm start -s", "kill -INT -$!", 130),
      // `timeout` takes SIGALRM for the end of its time.
      way("timeout", "timeout 100 " + waits, "kill -ALRM $!", 124),
      way("timeout_KILL", "timeout -s KILL 100 " + waits, "kill -ALRM $!", 137),
      way("shell_loop", "bash -c 'for i in 1 2 3; do echo $i; " + waits + "; done'",
          "kill -INT -$!", 130),
      way("suspended", waits,
          "kill -TSTP -$!; wait $!; kill -CONT -$!; kill -TERM $!; until ! kill -0 $!; do sleep "
          "0.01; done",
          143),
      {"own_failure", "$RUN node -e 'process.exit(3)'", Seen::kStopped, 3},
      {"ulimit_f_reached", "ulimit -c 0 -f 2048; $RUN head -c 3000000 /dev/zero >big",
       Seen::kStopped, 153},
      {"ulimit_t_reached", "ulimit -c 0; ulimit -St 1; $RUN node -e 'for (;;);'", Seen::kStopped,
       152},
  };
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGKILL, SIGUSR2, SIGALRM, SIGTERM}) {
    const std::string number = std::to_string(signal);
    ways.push_back(way("signal_" + number, waits, "kill -" + number + " $!", 128 + signal));
  }
  return ways;
}

class OrdinaryWay : public ::testing::TestWithParam<Way> {};

TEST_P(OrdinaryWay, GoesAsItDoesUntraced) {
  const Way& way = GetParam();
  for (const std::string& node : newest_and_oldest_node()) {
    if (std::stoi(run({node, "-v"}).out.substr(1)) < way.first_node) continue;
    SCOPED_TRACE(node);
    const Project plain_project(node);
    const Project project(node);
    const Outcome plain = plain_project.run_script(way.script, /*traced=*/false);
    const Outcome traced = project.run_script(way.script);
    EXPECT_EQ(plain.status, way.status) << plain.err;
    EXPECT_EQ(traced.status, way.status) << traced.err;
    EXPECT_EQ(traced.out, plain.out);
    EXPECT_EQ(project.left_running(way.left_running), plain_project.left_running(way.left_running));
    if (way.seen == Seen::kUntraced) EXPECT_THAT(traced.err, HasSubstr("untraced"));
    if (way.seen != Seen::kHang) continue;
    EXPECT_THAT(traced.err, StartsWith(plain.err));
    const Json findings = why(project.trace)["findings"];
    ASSERT_EQ(findings.size(), 1) << traced.err;
    EXPECT_THAT(places_of(findings[0]["chain"]),
                Contains(marked_places(project.scratch.path("hung.cjs"), "STUCK")[0]));
  }
}

const auto kName = [](const auto& test) { return test.param.name; };
INSTANTIATE_TEST_SUITE_P(Start, OrdinaryWay, ::testing::ValuesIn(ways_to_start()), kName);
INSTANTIATE_TEST_SUITE_P(Stop, OrdinaryWay, ::testing::ValuesIn(ways_to_stop()), kName);

}  // namespace
}  // namespace borescope::testing
