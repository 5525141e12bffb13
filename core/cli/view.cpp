#include <unistd.h>

#include "core/base/file.h"
#include "core/cli/command.h"

namespace borescope::cli {
namespace {

// The viewer is a program of its own, so that no other command pays for loading Qt.
class View : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{.names = "FILE", .target = &path_, .help = "A trace, a spool or a Wasm module"},
            {.names = "--screenshot",
             .target = &screenshot_,
             .help = "Save a picture of the window and exit; needs no display",
             .value_name = "PNG"},
            {.names = "--size",
             .target = &size_,
             .help = "The size of the window, such as 1280x720",
             .value_name = "WIDTHxHEIGHT"},
            {.names = "--theme",
             .target = &theme_,
             .help = "The colours, if not the system's",
             .choices = {"light", "dark"}},
            {.names = "--find",
             .target = &find_,
             .help = "Search, and select the longest match",
             .value_name = "TEXT"},
            {.names = "--at",
             .target = &step_,
             .help = "Open the trace's Wasm run at this step",
             .value_name = "STEP"},
            {.names = "--offset",
             .target = &offset_,
             .help = "Open the module at this offset",
             .value_name = "BYTE"},
            {.names = "--sources",
             .target = &sources_,
             .help = "Where the sources of a recorded module are",
             .value_name = "FOLDER"},
            {.names = "--activate",
             .target = &activate_,
             .help = "Double-click the selection, which opens a Wasm call in the stepper"}};
  }

  Result<int> run() override {
    // On npm it is a package of its own, which the launcher finds.
    const char* elsewhere = std::getenv("BORESCOPE_VIEWER");
    std::vector<std::string> words = {elsewhere ? elsewhere
                                                : installed_folder("bin") + "/borescope-view"};
    if (access(words[0].c_str(), F_OK) != 0) {
      return failure("this installation lacks the viewer: docs/install.md says how to get it");
    }
    for (const auto& [option, value] : {std::pair{"--screenshot=", screenshot_},
                                        {"--size=", size_},
                                        {"--theme=", theme_},
                                        {"--find=", find_},
                                        {"--at=", step_},
                                        {"--offset=", offset_},
                                        {"--sources=", sources_}}) {
      if (!value.empty()) words.push_back(option + value);
    }
    if (activate_) words.emplace_back("--activate");
    if (!path_.empty()) words.insert(words.end(), {"--", path_});

    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    execv(pointers[0], pointers.data());
    return system_failure("cannot start the viewer, " + words[0]);
  }

 private:
  std::string path_;
  std::string screenshot_;
  std::string size_;
  std::string theme_;
  std::string find_;
  std::string step_;
  std::string offset_;
  std::string sources_;
  bool activate_ = false;
};

const Registration<View> registration("view", "Open a trace or a Wasm module in the viewer",
                                      "borescope view trace.json");

}  // namespace
}  // namespace borescope::cli
