#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "fuzz/generator/random.h"

namespace borescope::fuzz {

struct MutationPolicy {
  bool wants_valid = false;  // For targets that have no use for an invalid module.
  int largest_budget = 200;  // Of the modules that it generates.
  // LLVMFuzzerMutate, which knows the dictionary and the values that the target compared.
  std::size_t (*mutate_bytes)(std::uint8_t* data, std::size_t size, std::size_t most) = nullptr;
};

// For LLVMFuzzerCustomMutator. Changes a module and keeps its sections' and bodies' lengths right.
std::size_t mutate_module(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed,
                          const MutationPolicy& policy);

// Changes, adds or removes instructions in one function. False if it found none to change.
bool mutate_code(std::string& bytes, Random& random, const MutationPolicy& policy);

}  // namespace borescope::fuzz
