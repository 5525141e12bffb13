#include "core/dap/launch.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "core/base/file.h"

namespace borescope::dap {
namespace {

namespace fs = std::filesystem;

// `run` passes the first interrupt on to the program, and kills it some time after a second.
constexpr std::chrono::milliseconds kBetweenInterrupts(1000);
constexpr std::chrono::milliseconds kBetweenLooks(10);

std::vector<std::string> command_of(const Arguments& configuration) {
  const Json* command = configuration.find("command");
  if (command == nullptr || !command->is_string()) return configuration.words("command");
  return {"/bin/sh", "-c", configuration.text("command")};
}

std::vector<char*> as_pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Away from the editor's terminal, and never outliving this thread.
pid_t start_process(std::vector<std::string> words, std::vector<std::string> environment,
                    const std::array<int, 3>& streams) {
  const std::vector<char*> word_pointers = as_pointers(words);
  const std::vector<char*> environment_pointers = as_pointers(environment);
  const pid_t child = fork();
  if (child != 0) return child;
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGINT, SIG_DFL);
  for (int stream = 0; stream < 3; ++stream) dup2(streams[stream], stream);
  execve(word_pointers[0], word_pointers.data(), environment_pointers.data());
  _exit(127);
}

std::vector<std::string> our_environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    if (!added.contains(variable.substr(0, variable.find('=')))) all.push_back(variable);
  }
  for (const auto& [name, value] : added) all.push_back(name + "=" + value);
  return all;
}

}  // namespace

Launch::Launch(const Arguments& configuration)
    : program_(configuration.text("program")),
      invocation_{.command_line = configuration.words("args"),
                  .folders = configuration.words("dirs")},
      input_path_(configuration.text("stdin")),
      command_(command_of(configuration)),
      environment_(configuration.table("env")),
      kept_trace_(configuration.text("trace")),
      choice_{configuration.count("instance"), configuration.count("call"),
              configuration.text("sources")},
      first_step_(configuration.count("at")),
      only_runs_(configuration.flag("noDebug")) {
  if (program_.empty() == command_.empty()) {
    throw Refusal{R"(give either "program", a trace or a module, or a "command" to record)"};
  }
  for (const char* name : {"invoke", "args", "dirs"}) {
    if (records() && !configuration.words(name).empty()) {
      throw Refusal{fmt::format(R"("{}" is for a module, and not for a "command")", name)};
    }
  }
  if (const std::vector<std::string> call = configuration.words("invoke"); !call.empty()) {
    invocation_.function = call.front();
    invocation_.arguments.assign(call.begin() + 1, call.end());
  }
  for (const auto& [name, value] : environment_) {
    if (!records()) invocation_.environment.push_back(name + "=" + value);
  }
  if (const Json* timeout = configuration.find("timeout")) {
    if (!timeout->is_number()) throw Refusal{R"("timeout" must be a number of seconds)"};
    run_options_ = {"--timeout=" + timeout->dump()};
  }
  if (configuration.flag("stopOnEntry") && !first_step_ && !choice_.call) first_step_ = 0;

  const std::string folder = configuration.text("cwd");
  if (!folder.empty() && chdir(folder.c_str()) != 0) {
    throw Refusal{system_failure("cannot enter " + folder).error().message};
  }
  if (choice_.source_folder.empty()) choice_.source_folder = ".";
  source_files_ = {choice_.source_folder, configuration.table("sourceFileMap")};
}

Result<replay::Program> Launch::open(int output, int error) {
  const std::string input_path = input_path_.empty() ? "/dev/null" : input_path_;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> input(std::fopen(input_path.c_str(), "re"),
                                                              std::fclose);
  if (!input) return system_failure("cannot read " + input_path);
  invocation_.input = fileno(input.get());
  invocation_.output = output;
  invocation_.error = error;
  if (!records()) return replay::open_program(program_, invocation_, choice_);

  std::string folder = temporary_folder() + "/borescope-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return system_failure("cannot make " + folder);
  const std::string trace = folder + "/recording.json";
  Result<replay::Program> program =
      record(trace).and_then([&] { return replay::open_program(trace, {}, choice_); });
  // The file's name means nothing to the user.
  if (!program && program.error().message.starts_with(trace + ": ")) {
    program.error().message.erase(0, trace.size() + 2);
  }
  std::error_code ignored;
  fs::remove_all(folder, ignored);
  return program;
}

Result<> Launch::record(const std::string& trace) const {
  std::vector<std::string> words = {installed_folder("bin") + "/borescope", "run", "--wasm",
                                    "--output=" + trace};
  words.append_range(run_options_);
  words.emplace_back("--");
  words.append_range(command_);
  const pid_t child = start_process(std::move(words), our_environment_with(environment_),
                                    {invocation_.input, invocation_.output, invocation_.error});
  if (child < 0) return system_failure("cannot start the command");
  for (std::chrono::steady_clock::time_point due; waitpid(child, nullptr, WNOHANG) == 0;) {
    if (is_abandoned_) kill(child, SIGKILL);
    if (const auto now = std::chrono::steady_clock::now(); is_stopped_ && now >= due) {
      kill(child, SIGINT);
      due = now + kBetweenInterrupts;
    }
    std::this_thread::sleep_for(kBetweenLooks);
  }
  std::error_code error;
  if (is_abandoned_ || !fs::exists(trace, error)) {
    return failure("the command left no trace: the debug console says why");
  }
  if (!kept_trace_.empty()) {
    fs::copy_file(trace, kept_trace_, fs::copy_options::overwrite_existing, error);
  }
  if (error) return failure("cannot write " + kept_trace_ + ": " + error.message());
  return {};
}

}  // namespace borescope::dap
