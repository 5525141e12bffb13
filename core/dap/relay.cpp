#include "core/dap/relay.h"

#include <fcntl.h>
#include <unistd.h>

#include <bit>
#include <system_error>

namespace borescope::dap {
namespace {

// Without a UTF-8 character at the end that still lacks bytes.
std::size_t size_of_whole_characters(std::string_view text) {
  for (std::size_t have = 1; have <= std::min<std::size_t>(text.size(), 3); ++have) {
    const std::size_t ones = std::countl_one(static_cast<std::uint8_t>(text[text.size() - have]));
    if (ones != 1) return ones > have ? text.size() - have : text.size();
  }
  return text.size();
}

}  // namespace

Relay::Relay(Connection& connection, const char* category)
    : connection_(connection), category_(category) {
  if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::system_category());
  fcntl(reading_end(), F_SETFL, O_NONBLOCK);
}

Relay::~Relay() {
  for (const int end : ends_) close(end);
}

void Relay::flush() {
  const std::scoped_lock lock(mutex_);
  std::array<char, 1 << 16> chunk;  // As much as a pipe holds.
  const ssize_t size = read(reading_end(), chunk.data(), chunk.size());
  if (size <= 0) return;
  unsent_.append(chunk.data(), size);
  const std::size_t whole = size_of_whole_characters(unsent_);
  if (whole != 0) connection_.print(unsent_.substr(0, whole), category_);
  unsent_.erase(0, whole);
}

}  // namespace borescope::dap
