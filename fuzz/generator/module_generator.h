#pragma once

#include <string>

#include "fuzz/generator/random.h"

namespace borescope::fuzz {

// A valid module with roughly `budget` instructions, drawn from the whole opcode table.
std::string generate_module(Random& random, int budget);

}  // namespace borescope::fuzz
