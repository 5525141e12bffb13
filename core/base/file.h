#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include "core/base/error.h"

namespace borescope {

// Reads a file or a pipe whole. One that is longer than `limit` bytes is refused.
Result<std::string> read_file(const std::string& path, std::uint64_t limit);

// A file that only its user can read, and that replaces `path` only once it is complete.
class OutputFile {
 public:
  static Result<OutputFile> create(const std::string& path);
  OutputFile(OutputFile&& other) noexcept;
  ~OutputFile();

  // Buffered. A failure is reported by commit().
  void write(std::string_view bytes);
  Result<> commit();

 private:
  OutputFile(std::string path, std::string temporary_path, std::FILE* stream);

  std::string path_;
  std::string temporary_path_;  // Empty for a device or a pipe, which is written in place.
  std::FILE* stream_;
  int write_error_ = 0;
};

// $TMPDIR, or /tmp.
std::string temporary_folder();

// A folder of the installation that this program runs from, such as "bin" or "lib/borescope".
std::string installed_folder(std::string_view relative);

}  // namespace borescope
