#include "core/cli/session/launch.h"

#include <unistd.h>

#include <filesystem>

#include "core/base/file.h"
#include "core/record/variables.h"

namespace borescope::cli {
namespace {

std::string probe_file(std::string_view name) {
  return installed_folder("lib/borescope") + "/" + std::string(name);
}

// Ours goes first, and what the user had set keeps working.
std::string ahead_of(const char* variable, const std::string& ours, char separator) {
  const char* theirs = std::getenv(variable);
  // An empty NODE_OPTIONS is not the same as none, and must be given back as it was.
  return theirs && (*theirs || separator == ' ') ? ours + separator + theirs : ours;
}

std::string quoted_for_node(const std::string& text) {
  std::string quoted = "\"";
  for (const char letter : text)
    quoted.append(letter == '"' || letter == '\\' ? "\\" : "") += letter;
  return quoted + '"';
}

}  // namespace

Result<std::vector<std::string>> script_command(std::vector<std::string> words,
                                                const std::string& loop) {
  if (access(words[0].c_str(), R_OK) != 0) {
    const std::unexpected<Error> error = system_failure("cannot read " + words[0]);
    if (words[0].contains('.')) return error;
    return failure(error.error().message + " (to trace a command, put -- before it)");
  }
  // The npm package carries no V8.
  const std::string host =
      loop.empty() ? probe_file("node") : installed_folder("bin") + "/borescope-shell";
  const bool has_host = access(host.c_str(), F_OK) == 0;
  if (loop.empty()) {
    words.insert(words.begin(), has_host ? host : "node");
  } else if (has_host) {
    words.insert(words.begin(), {host, loop});
  } else {
    return failure(
        "this installation lacks the bare V8 host of --loop, which comes in the archive");
  }
  return words;
}

Result<std::map<std::string, std::string>> probe_environment(const std::string& spool_path,
                                                             const std::string& spool_link) {
  const std::string preload = probe_file("preload.so");
  if (access(preload.c_str(), R_OK) != 0) return system_failure("cannot find the probe " + preload);
  std::map<std::string, std::string> variables = {
      {record::kSpoolVariable, spool_path},
      {record::kSpoolLinkVariable, spool_link},
      // The shim takes this out. It is for a Node that ignores LD_PRELOAD, as one with setcap does.
      {"NODE_OPTIONS",
       ahead_of("NODE_OPTIONS", "--require " + quoted_for_node(probe_file("register.cjs")), ' ')}};
  // LD_PRELOAD has no quoting, but the loader finds a bare name through the library path.
  if (preload.contains(' ')) {
    variables["LD_LIBRARY_PATH"] = ahead_of("LD_LIBRARY_PATH", probe_file(""), ':');
  }
  variables["ASAN_OPTIONS"] = ahead_of("ASAN_OPTIONS", record::kSanitizerOption, ':');
  variables["LD_PRELOAD"] =
      ahead_of("LD_PRELOAD", preload.contains(' ') ? "preload.so" : preload, ':');
  return variables;
}

}  // namespace borescope::cli
