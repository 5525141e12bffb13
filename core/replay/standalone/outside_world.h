#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace borescope::replay {

// Everything that a module's run does outside its store passes through here. It is done once, and
// its answer is noted; when the run comes that way again, it gets the same answer.
class OutsideWorld {
 public:
  enum class Mode : std::uint8_t {
    kForgetful,  // For a run that never goes back.
    kLogging,
    kSealed,  // Only the given log answers.
  };

  // Of what the answers in a log mean. See wasi/first_log.h.
  static constexpr int kVersion = 2;

  explicit OutsideWorld(Mode mode, std::string log = "", int version = kVersion)
      : mode_(mode), version_(version), log_(std::move(log)) {}

  // Empty when a sealed log has no more answers. The text lasts until the next call.
  std::optional<std::string_view> ask(const std::function<std::string()>& act);

  const std::string& log() const { return log_; }
  int version() const { return version_; }
  std::size_t position() const { return position_; }
  void go_to(std::size_t position) { position_ = position; }

 private:
  Mode mode_;
  int version_;
  std::string log_;  // Each answer follows its size, in four bytes.
  std::size_t position_ = 0;
};

}  // namespace borescope::replay
