// The reader of traces, and all that is asked of what it read.

#include "core/replay/playback/recorded_trace.h"
#include "fuzz/generator/random.h"
#include "fuzz/support/trace_checks.h"

namespace borescope::fuzz {
namespace {

using nlohmann::json;

constexpr int kDeepestMutation = 16;
constexpr std::size_t kMostGrowth = 24;

void check(std::string_view bytes) {
  announce(bytes, "info FILE");
  const std::string& path = as_file(bytes);
  std::ignore = replay::RecordedTrace::load(path);
  std::ignore = trace::read_metadata(path);
  const Result<trace::Trace> trace = trace::load(path);
  tally(trace ? "loaded" : "refused");
  if (trace) check_trace(*trace);
}

// Lists all that `value` holds. False if it is nested too deeply to copy and write by recursion.
bool list_values(json& value, std::vector<json*>& values, int depth = 0) {
  values.push_back(&value);
  if (!value.is_structured()) return true;
  return depth < kDeepestMutation &&
         std::all_of(
             value.begin(), value.end(),
             [&](json& item) { return list_values(item, values, depth + 1); });
}

void mutate_value(std::span<json* const> values, Random& random) {
  static const json odd_values = json::parse(R"([null, true, false, "", "0x0", "\u001b", [], {},
      0, -1, 0.5, 2147483648, 4294967295, 9223372036854775807, 18446744073709551615, 1e300, -1e300])");
  json& value = *random.pick(values);
  const std::uint32_t roll = random.below(4);
  if (roll == 0) {
    value = random.pick(odd_values);
  } else if (value.is_structured() && !value.empty()) {
    const auto item = std::next(value.begin(), random.below(value.size()));
    if (value.is_array() && roll != 1) {
      value.push_back(json(*item));
    } else {
      value.erase(item);
    }
  } else if (value.is_string() && roll != 1) {
    mutate_text(value.get_ref<std::string&>(), kMostGrowth);
  } else if (const auto other = random.find(
                 values.size(), [&](auto at) { return values[at]->type() == value.type(); })) {
    // Another value of the file is likely to be an id that exists.
    value = json(*values[*other]);
  }
}

// Most changes to the bytes would only break the syntax.
std::size_t mutate(std::uint8_t* data, std::size_t size, std::size_t most, Random random) {
  json whole = random.one_in(4) ? json() : json::parse(as_text(data, size), nullptr, false);
  std::vector<json*> values;
  if (whole.is_structured() && list_values(whole, values)) {
    mutate_value(values, random);
    const std::string text = whole.dump(-1, ' ', false, json::error_handler_t::replace);
    if (text.size() <= most) return text.copy(reinterpret_cast<char*>(data), most);
  }
  return LLVMFuzzerMutate(data, size, most);
}

}  // namespace
}  // namespace borescope::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  borescope::fuzz::check(borescope::fuzz::as_text(data, size));
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed) {
  return borescope::fuzz::mutate(data, size, most, borescope::fuzz::Random(seed));
}
