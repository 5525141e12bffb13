#include "core/inspector/failure.h"

#include <atomic>
#include <csignal>

namespace borescope::inspector {
namespace {

constexpr int kEndingSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

std::atomic<bool> interrupted = false;

}  // namespace

Interruptible::Interruptible() {
  for (const int signal : kEndingSignals) std::signal(signal, [](int) { interrupted = true; });
}

Interruptible::~Interruptible() {
  for (const int signal : kEndingSignals) std::signal(signal, SIG_DFL);
}

void Interruptible::check() {
  if (interrupted.exchange(false)) throw std::runtime_error("interrupted");
}

}  // namespace borescope::inspector
