#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace borescope::browser {

// Serves the files under a folder on a free port of loopback, from threads of its own. Its pages
// are cross-origin isolated, so they may share memory with their workers.
class FileServer {
 public:
  explicit FileServer(const std::filesystem::path& folder);
  ~FileServer();

  // Of a file in the folder itself.
  std::string url_of(const std::string& name) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace borescope::browser
