#pragma once

// The programs of index.tsv. Their STUCK and CULPRIT marks are model-labelled.

#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/traced.h"

namespace borescope::testing {

struct Program {
  bool is_healthy() const { return cause == "-"; }
  bool is_stopped() const { return ends == "never"; }
  std::string patience() const { return is_stopped() ? "2.5" : "100"; }

  std::string name;
  std::string ends;
  std::string cause;
};

inline std::ostream& operator<<(std::ostream& out, const Program& program) {
  return out << program.name;
}

inline std::vector<Program> listed_programs() {
  std::istringstream index(contents(source_path("tests/hangs/index.tsv")));
  index.ignore(100, '\n');
  std::vector<Program> programs;
  for (Program row; index >> row.name >> row.ends >> row.cause;) programs.push_back(row);
  return programs;
}

inline std::string test_name_for(std::string file) {
  std::ranges::replace_if(file, [](unsigned char letter) { return !std::isalnum(letter); }, '_');
  return file;
}

inline std::string name_of_program(const ::testing::TestParamInfo<Program>& info) {
  return test_name_for(info.param.name);
}

}  // namespace borescope::testing
