#include "core/inspector/failure.h"

#include <atomic>
#include <csignal>

namespace borescope::inspector {
namespace {

constexpr int kEndingSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

std::atomic<int> interrupted_by = 0;

}  // namespace

Interruptible::Interruptible() {
  for (const int signal : kEndingSignals)
    std::signal(signal, [](int number) { interrupted_by = number; });
}

Interruptible::~Interruptible() {
  for (const int signal : kEndingSignals) std::signal(signal, SIG_DFL);
}

void Interruptible::check() {
  if (const int signal = interrupted_by.exchange(0)) throw Interruption(signal);
}

}  // namespace borescope::inspector
