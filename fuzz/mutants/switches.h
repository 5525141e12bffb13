#pragma once

#include <algorithm>
#include <span>
#include <vector>

// What add_switches.mjs puts into a copy of the decoder. The real one has none of it.
namespace borescope::fuzz::switches {

struct Check {
  const char* place;
  const char* text;
};
extern const std::span<const Check> kChecks;

inline int turned_off = -1;
inline std::vector<int> fired;       // The checks that objected to this input.
inline std::vector<int> open_calls;  // Those that are running.

// A condition that leads to a refusal.
inline bool objects(int check, bool condition) {
  if (condition) fired.push_back(check);
  return condition && check != turned_off;
}

// One that a valid module needs.
inline bool allows(int check, bool condition) {
  return !objects(check, !condition);
}

// A call that may report a fault. Turned off, it does its work and its reports are lost.
template <typename Call>
decltype(auto) checking(int check, Call call) {
  struct Closer {
    ~Closer() { open_calls.pop_back(); }
  } closer;
  open_calls.push_back(check);
  return call();
}

inline bool loses_report() {
  fired.insert(fired.end(), open_calls.begin(), open_calls.end());
  return std::ranges::contains(open_calls, turned_off);
}

}  // namespace borescope::fuzz::switches
