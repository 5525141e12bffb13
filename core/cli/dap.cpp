#include <unistd.h>

#include <csignal>

#include "core/cli/command.h"
#include "core/dap/server.h"

namespace borescope::cli {
namespace {

class Dap : public Command {
 public:
  std::vector<Argument> arguments() override { return {}; }

  Result<int> run() override {
    if (isatty(STDIN_FILENO) != 0) {
      return failure("dap is for an editor to start; in a terminal, use `borescope step`");
    }
    // When the editor goes away, a recording in progress is still cleared up.
    std::signal(SIGPIPE, [](int) {});
    return dap::serve(STDIN_FILENO, STDOUT_FILENO).transform([] { return kExitClean; });
  }
};

const Registration<Dap> registration("dap",
                                     "Debug Wasm in an editor, by the Debug Adapter Protocol",
                                     "borescope dap");

}  // namespace
}  // namespace borescope::cli
