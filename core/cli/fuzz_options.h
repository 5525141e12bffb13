#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace borescope::cli {

// What `borescope fuzz` hands to borescope-fuzz, as one argument of JSON.
struct FuzzOptions {
  std::vector<std::string> against;
  std::string target;
  std::vector<std::string> seeds;
  std::string output = "borescope-fuzz";
  double seconds = 0;
  double timeout = 0;
  std::uint64_t runs = 0;
  std::uint64_t jobs = 0;
  std::uint64_t seed = 0;
  bool reports_known = false;
  bool is_unguided = false;
  bool prints_json = false;

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(FuzzOptions, against, target, seeds, output, seconds, timeout,
                                 runs, jobs, seed, reports_known, is_unguided, prints_json)
};

}  // namespace borescope::cli
