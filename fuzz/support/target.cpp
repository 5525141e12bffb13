#include "fuzz/support/target.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>

#include "core/base/text.h"

namespace borescope::fuzz {
namespace {

struct Tallies {
  ~Tallies() { print_tallies(); }

  std::map<std::string, std::uint64_t, std::less<>> counts;
} tallies;

}  // namespace

void announce(std::string_view file, std::string_view arguments) {
  static const char* const path = std::getenv("BORESCOPE_FUZZ_SUBJECT");
  if (path == nullptr) return;
  std::ofstream(path, std::ios::binary) << file;
  fmt::println(stderr, "open with: {}", arguments);
}

void fail(const Finding& finding) {
  // libFuzzer keeps to one DEDUP_TOKEN while it minimises.
  fmt::println(stderr, "DEDUP_TOKEN: {0}\nfinding: {0}\n{1}\nend of finding", finding.kind,
               finding.details);
  if (finding.offset) fmt::println(stderr, "offending offset: {}", *finding.offset);
  std::abort();
}

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; });
}

void check_terminal_text(std::string text, const std::string& what) {
  std::erase(text, '\n');
  if (has_control_character(text)) fail({what + " holds a control character", printable(text)});
}

std::string without_numbers(std::string_view message) {
  std::string plain;
  bool is_in_number = false;
  for (const unsigned char next : message) {
    is_in_number = std::isdigit(next) || (is_in_number && std::isalnum(next));
    if (!is_in_number) plain += static_cast<char>(next);
  }
  return printable(plain);
}

void tally(std::string_view what) {
  const auto found = tallies.counts.find(what);
  ++(found != tallies.counts.end() ? found->second : tallies.counts[std::string(what)]);
}

void print_tallies() {
  for (const auto& [what, count] : tallies.counts)
    fmt::println(stderr, "tally: {} {}", count, what);
}

const std::string& as_file(std::string_view contents) {
  static const int descriptor = memfd_create("input", 0);
  static const std::string path = fmt::format("/proc/self/fd/{}", descriptor);
  if (ftruncate(descriptor, 0) != 0 ||
      pwrite(descriptor, contents.data(), contents.size(), 0) != std::ssize(contents)) {
    fail({"the input could not be written to a file"});
  }
  return path;
}

}  // namespace borescope::fuzz
