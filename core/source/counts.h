#pragma once

#include <cstdint>
#include <vector>

#include "core/source/tree.h"

namespace borescope::source {

// How often each part of a script ran, from V8's block counters. They miss a throw from a callee:
// the rest of the caller's block counts as run.
class Counts {
 public:
  struct Range {
    std::uint32_t start;
    std::uint32_t end;
    std::uint64_t count;
  };

  // Ranges nest, and the innermost holds. Each reading adds to those before it.
  void add_reading(std::vector<Range> ranges);

  // How often a node was reached, or a function made.
  std::uint64_t runs(Node node) const;
  std::uint64_t calls(Node function) const;
  std::uint64_t at(std::uint32_t offset) const;

 private:
  struct Step {
    std::uint32_t from;
    std::uint64_t count;
  };

  std::vector<std::vector<Step>> readings_;
};

}  // namespace borescope::source
