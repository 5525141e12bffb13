#include "fuzz/subjects/subject.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "core/base/file.h"
#include "core/wasm/encoder.h"

extern const char kFuzzDriver[];

namespace borescope::fuzz {
namespace {

constexpr const char* kFileMark = "{}";

bool names_library(const std::string& path) {
  const std::string file = std::filesystem::path(path).filename();
  return file.ends_with(".so") || file.contains(".so.");
}

Result<> identify(Subject& subject) {
  if (std::ranges::contains(subject.words, kFileMark)) return {};
  subject.is_shell = true;
  Connection connection(subject);
  const auto facts = connection.greet();
  if (!facts) return std::unexpected(facts.error());
  subject.is_shell = facts->size() == 4;
  if (!subject.is_shell) return {};
  subject.engine = (*facts)[1];
  subject.version = (*facts)[2].substr(0, (*facts)[2].find('-'));
  subject.host = (*facts)[3];
  if (subject.engine == "V8") subject.decoder = DecoderMap::of_process(connection.pid());
  return {};
}

Result<> find_features(Subject& subject) {
  Connection connection(subject);
  const std::string empty = wasm::Encoder().header().take();
  const auto to_empty = connection.ask(empty, true);
  if (!to_empty) return std::unexpected(to_empty.error());
  if (to_empty->kind != Answer::Kind::kValid) {
    return failure(fmt::format(
        "{} is neither a JavaScript shell nor a command that accepts an empty module. It says: {}",
        subject.name, to_empty->describe()));
  }
  const auto accepts = [&](const std::string& module) {
    const auto answer = connection.ask(module, false);
    return answer && answer->kind == Answer::Kind::kValid;
  };
  if (accepts(empty + "\x01\x7f")) {
    return failure(subject.name +
                   " exits with 0 for a module that is cut short, so it validates nothing");
  }
  for (std::size_t index = 0; index < subject.abilities.lacking.size(); ++index) {
    subject.abilities.lacking[index] = !accepts(proposal_probes()[index].module);
  }
  subject.checks_dead_code = !accepts(dead_code_probe());
  for (const FeatureProbe& probe : later_proposal_probes()) {
    if (accepts(probe.module)) subject.abilities.later_proposals.push_back(&probe);
  }
  return {};
}

}  // namespace

Result<Subject> Subject::examine(const std::string& command, const std::string& scratch,
                                 Seconds timeout) {
  Subject subject{
      .name = command, .is_own = command == "v8", .scratch = scratch, .timeout = timeout};
  subject.words = subject.is_own ? std::vector{installed_folder("lib/borescope") + "/node"}
                                 : split_command(command);
  if (subject.words.empty()) return failure("--against needs a program");
  subject.abilities.has_our_limits = subject.is_own;
  subject.is_library = names_library(subject.words[0]);
  if (subject.is_library) {
    subject.words[0] = std::filesystem::absolute(subject.words[0]);
    subject.words.insert(subject.words.begin(), {std::filesystem::read_symlink("/proc/self/exe"),
                                                 std::string(kHostLibrary)});
  }
  std::ofstream(scratch + "/driver.js") << kFuzzDriver << "();\n";
  return identify(subject).and_then([&] { return find_features(subject); }).transform([&] {
    return subject;
  });
}

std::string Subject::describe() const {
  if (engine.empty()) return is_shell ? "a JavaScript shell" : "a command";
  return engine + (version.empty() ? "" : " " + version) + (host.empty() ? "" : " in " + host);
}

std::vector<std::string> Subject::command_for(const std::string& file) const {
  std::vector<std::string> command = words;
  if (!std::ranges::contains(command, kFileMark)) command.push_back(file);
  std::ranges::replace(command, kFileMark, file);
  return command;
}

std::string Answer::describe() const {
  if (kind == Kind::kValid) return "valid";
  return message.empty() ? "invalid" : message;
}

// V8's own interface changes with every version, and this one function of Node's never has.
Result<int> host_library(int argc, char** argv) {
  void* library = dlopen(argv[0], RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) return failure(dlerror());
  auto* start = reinterpret_cast<int (*)(int, char**)>(dlsym(library, "_ZN4node5StartEiPPc"));
  if (start == nullptr) {
    return failure(fmt::format("{} is no libnode. For a bare V8, give its d8.", argv[0]));
  }
  if (std::getenv(kBlockTableVariable) != nullptr) {
    dlopen((installed_folder("lib/borescope") + "/fuzz-breakpoints.so").c_str(), RTLD_NOW);
  }
  return start(argc, argv);
}

}  // namespace borescope::fuzz
