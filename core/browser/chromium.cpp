#include "core/browser/chromium.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "core/base/file.h"
#include "core/inspector/failure.h"

namespace borescope::browser {
namespace {

using inspector::Failure;
using namespace std::chrono_literals;

constexpr const char* kProgramVariable = "BORESCOPE_BROWSER";
constexpr auto kTimeToStart = 60s;

std::string program() {
  if (const char* chosen = std::getenv(kProgramVariable); chosen && *chosen) return chosen;
  for (const char* name :
       {"chromium", "chromium-browser", "google-chrome", "google-chrome-stable"}) {
    if (find_program(name)) return name;
  }
  throw Failure(fmt::format("found no Chromium or Chrome: install one, or set {} to its path",
                            kProgramVariable));
}

std::vector<std::string> command_for(const std::string& profile, bool is_headed) {
  std::vector<std::string> command = {
      program(), "--user-data-dir=" + profile, "--remote-debugging-port=0", "--no-first-run",
      "--no-default-browser-check", "--password-store=basic",
      // Only the page is to use the network.
      "--disable-background-networking", "--disable-component-update", "--disable-sync",
      "--disable-quic", "--disable-extensions", "--disable-breakpad",
      // A page is to run at full speed, seen or not.
      "--disable-background-timer-throttling", "--disable-renderer-backgrounding",
      "--disable-hang-monitor",
      // The recorder compiles and instantiates at once, whatever the size.
      "--enable-features=WebAssemblyUnlimitedSyncCompilation"};
  if (!is_headed) command.insert(command.end(), {"--headless", "--disable-gpu"});
  // Its sandbox refuses to start as root.
  if (geteuid() == 0) command.emplace_back("--no-sandbox");
  command.emplace_back("about:blank");
  return command;
}

std::string first_error_in(const std::string& log) {
  std::ifstream lines(log);
  std::string last = "it gave no reason";
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.contains("dbus")) continue;
    last = line.starts_with('[') ? line.substr(line.find("] ") + 2) : line;
    if (line.contains(":FATAL:") || line.contains(":ERROR:")) break;
  }
  return last;
}

}  // namespace

Chromium::Profile::Profile() : folder(temporary_folder() + "/borescope-profile-XXXXXX") {
  if (mkdtemp(folder.data()) == nullptr) {
    throw Failure(system_failure("cannot make a profile in " + temporary_folder()).error().message);
  }
}

Chromium::Profile::~Profile() {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
}

Chromium::Chromium(bool is_headed)
    : process_(command_for(profile_.folder, is_headed), profile_.folder + "/log") {
  const auto deadline = inspector::Clock::now() + kTimeToStart;
  address_.host = "127.0.0.1";
  while (
      !(std::ifstream(profile_.folder + "/DevToolsActivePort") >> address_.port >> address_.path)) {
    inspector::Interruptible::check();
    if (process_.status(10ms) || inspector::Clock::now() > deadline) {
      throw Failure(program() + " did not start: " + first_error_in(profile_.folder + "/log"));
    }
  }
}

}  // namespace borescope::browser
