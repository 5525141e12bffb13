#include "core/replay/standalone/outside_world.h"

#include <cstdint>
#include <cstring>

namespace borescope::replay {

std::optional<std::string_view> OutsideWorld::ask(const std::function<std::string()>& act) {
  std::uint32_t size = 0;
  if (position_ == log_.size() && mode_ != Mode::kSealed) {
    if (mode_ == Mode::kForgetful) {
      log_.clear();
      position_ = 0;
    }
    const std::string answer = act();
    size = answer.size();
    log_.append(reinterpret_cast<const char*>(&size), sizeof(size)).append(answer);
  }
  if (log_.size() - position_ < sizeof(size)) return std::nullopt;
  std::memcpy(&size, log_.data() + position_, sizeof(size));
  const std::size_t start = position_ + sizeof(size);
  if (log_.size() - start < size) return std::nullopt;
  position_ = start + size;
  return std::string_view(log_).substr(start, size);
}

}  // namespace borescope::replay
