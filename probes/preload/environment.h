#pragma once

// The shim's own access to the environment. A shell defines getenv and setenv for its variables,
// and those must not be called before its main().

#include <cstddef>

namespace borescope::preload {

// What follows "NAME=" in `entry`, or null if that is another variable.
const char* value_of(const char* entry, const char* name);
// Null if `environment` lacks the variable.
const char* value_in(char* const* environment, const char* name);
std::size_t count_of(char* const* list);

// These change this process's environment, and are for its start, when it has one thread.
void unset(const char* name);
void put_in_front(const char* name, const char* ours, char separator);
// Undoes put_in_front(), if it was done: a variable that held only `ours` is unset.
void take_out(const char* name, const char* ours, char separator);

}  // namespace borescope::preload
