#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "fuzz/program/comparison.h"

namespace borescope::fuzz {

// Gathers what the workers find and count. Progress goes to standard error, and the result to
// standard output.
class Results {
 public:
  // `tables` has those of each worker.
  Results(const Campaign& campaign, const std::vector<BlockTables>& tables)
      : campaign_(campaign), tables_(tables) {}

  void introduce_subjects() const;
  // Takes the counts from the log of a worker that has ended.
  void add_log(const std::string& path);
  // Names new findings, and now and then says how far the run has come.
  void show_progress(std::uint64_t uncounted_runs);
  // Returns whether there was a finding.
  bool conclude();

 private:
  void collect_findings();
  void say(const std::string& line) const;
  std::vector<bool> reached_blocks(std::size_t subject) const;
  nlohmann::ordered_json describe_subject(std::size_t index) const;
  void print_text(const nlohmann::ordered_json& result) const;

  const Campaign& campaign_;
  const std::vector<BlockTables>& tables_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point last_shown_ = start_;
  std::map<std::string, nlohmann::ordered_json> findings_;
  // By subject, and then by what was counted.
  std::map<std::string, std::map<std::string, std::uint64_t>> counts_;
};

}  // namespace borescope::fuzz
