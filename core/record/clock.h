#pragma once

#include <cstdint>
#include <ctime>

namespace borescope::record {

using Nanoseconds = std::uint64_t;
constexpr Nanoseconds kMillisecond = 1'000'000;
constexpr Nanoseconds kSecond = 1'000'000'000;

// The one clock of a trace, which all processes share with each other, with V8 and with libuv.
inline Nanoseconds now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<Nanoseconds>(time.tv_sec) * kSecond + static_cast<Nanoseconds>(time.tv_nsec);
}

}  // namespace borescope::record
