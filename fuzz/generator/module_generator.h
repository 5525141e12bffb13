#pragma once

#include <string>

#include "fuzz/generator/scope.h"

namespace borescope::fuzz {

// A valid module with roughly `budget` instructions, drawn from the whole opcode table.
std::string generate_module(Random& random, int budget);

// A module with many kinds of type, table, memory and segment, for code that is yet to be
// written: its functions only trap, and the last one is not imported. It is invalid in the rare
// case that a constant needs an object which could not be made.
std::string generate_surroundings(Random& random, const Features& features);

}  // namespace borescope::fuzz
