#pragma once

#include <optional>
#include <string>

#include "core/browser/process.h"
#include "core/inspector/socket.h"

namespace borescope::browser {

// The installed Chromium or Chrome, with a blank page and a profile that goes when it does.
class Chromium {
 public:
  // Throws inspector::Failure.
  explicit Chromium(bool is_headed);

  const inspector::Address& address() const { return address_; }
  std::optional<int> status(std::chrono::milliseconds patience = {}) {
    return process_.status(patience);
  }

 private:
  struct Profile {
    Profile();
    Profile(const Profile&) = delete;
    ~Profile();

    std::string folder;
  };

  Profile profile_;
  Process process_;
  inspector::Address address_;
};

}  // namespace borescope::browser
