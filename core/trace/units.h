#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace borescope::trace {

using Time = std::int64_t;  // Nanoseconds.

// Times stay within this of zero, about 126 years, so that any two can be subtracted.
constexpr Time kMaxTime = 4'000'000'000'000'000'000;

// Reads decimal microseconds exactly; going through a double would break nesting at epoch sizes.
std::optional<Time> parse_microseconds(std::string_view text);
// Reads a finite number.
std::optional<double> parse_number(std::string_view text);

std::string format_duration(Time duration);     // "1.25 ms"
std::string format_count(std::uint64_t count);  // "1,250"
std::string format_bytes(double bytes);         // "1.25 MB"

}  // namespace borescope::trace
