#pragma once

#include <stdexcept>

namespace borescope::inspector {

// Any step of a conversation can fail, so inside this folder that is an exception. The functions
// that other folders call return it as an Error.
struct Failure : std::runtime_error {
  using runtime_error::runtime_error;
};

// The other side understood a request, and refused it.
struct Refusal : Failure {
  using Failure::Failure;
};

struct Interruption : std::runtime_error {
  explicit Interruption(int number) : runtime_error("interrupted"), signal(number) {}

  int signal;
};

// While one of these lives, Ctrl-C, a hang-up or a termination makes the next wait throw, so that
// the process that is being asked can be put back as it was.
class Interruptible {
 public:
  Interruptible();
  Interruptible(const Interruptible&) = delete;
  ~Interruptible();

  // Throws an Interruption for each signal. That is no Failure, which a caller might carry on
  // after.
  static void check();
};

}  // namespace borescope::inspector
