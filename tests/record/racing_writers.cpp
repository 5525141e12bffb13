// racing_writers SPOOL MEGABYTES ROUNDS: threads that come and go write two events a round, and
// close one another's slots.

#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "core/record/recorder.h"

namespace {

using namespace borescope::record;

constexpr int kWaves = 3;
constexpr int kThreads = 4;

Slot* trade(Slot* mine) {
  static std::mutex mutex;
  static Slot* offered = nullptr;
  const std::lock_guard lock(mutex);
  return std::exchange(offered, mine);
}

void write_rounds(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    emit_now(Event::kHeap, {new_id()});
    Slot* mine = open(Event::kHostSpan, now(), {intern("span " + std::to_string(round % 50))});
    if (Slot* theirs = round % 16 == 0 ? trade(mine) : mine) close(theirs, now());
  }
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 4) return 2;
  if (!start({.own_spool = arguments[1], .settings = {std::stoull(arguments[2]) << 20}})) return 1;
  for (int wave = 0; wave < kWaves; ++wave) {
    std::vector<std::jthread> threads;
    while (threads.size() < kThreads) threads.emplace_back(write_rounds, std::stoi(arguments[3]));
  }
}
