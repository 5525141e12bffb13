// borescope-fuzz, which `borescope fuzz` starts.

#include <fmt/format.h>

#include "core/base/text.h"
#include "fuzz/program/campaign.h"

int main(int argc, char** argv) {
  using namespace borescope;
  Result<int> status = failure("borescope-fuzz is started by `borescope fuzz`");
  try {
    if (argc > 2 && argv[1] == fuzz::kHostLibrary) {
      status = fuzz::host_library(argc - 2, argv + 2);
    } else if (argc == 2 && nlohmann::json::accept(argv[1])) {
      status = fuzz::run_campaign(nlohmann::json::parse(argv[1]));
    }
  } catch (const std::exception& error) {
    status = failure(error.what());
  }
  if (!status) fmt::println(stderr, "borescope: {}", printable(status.error().message));
  return status.value_or(2);
}
