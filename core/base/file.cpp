#include "core/base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>

namespace borescope {

Result<std::string> read_file(const std::string& path, std::uint64_t limit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  struct stat status = {};
  if (!file || fstat(fileno(file.get()), &status) != 0) {
    return system_failure("cannot read " + path);
  }
  const auto too_long = [&] {
    return failure(path + " is longer than the limit of " + std::to_string(limit) + " bytes");
  };
  if (static_cast<std::uint64_t>(status.st_size) > limit) return too_long();

  std::string bytes;
  bytes.reserve(status.st_size);
  std::array<char, 1 << 16> chunk;
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    bytes.append(chunk.data(), count);
    if (bytes.size() > limit) return too_long();
  }
  if (std::ferror(file.get())) return system_failure("cannot read " + path);
  return bytes;
}

Result<OutputFile> OutputFile::create(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    std::FILE* stream = std::fopen(path.c_str(), "wbe");
    if (!stream) return system_failure("cannot write " + path);
    return OutputFile(path, "", stream);
  }
  std::string temporary_path = path + ".XXXXXX";
  const int descriptor = mkostemp(temporary_path.data(), O_CLOEXEC);
  if (descriptor < 0) return system_failure("cannot write " + path);
  return OutputFile(path, temporary_path, fdopen(descriptor, "wb"));
}

OutputFile::OutputFile(std::string path, std::string temporary_path, std::FILE* stream)
    : path_(std::move(path)), temporary_path_(std::move(temporary_path)), stream_(stream) {}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : path_(std::move(other.path_)),
      temporary_path_(std::exchange(other.temporary_path_, "")),
      stream_(std::exchange(other.stream_, nullptr)),
      write_error_(other.write_error_) {}

OutputFile::~OutputFile() {
  if (stream_) std::fclose(stream_);
  if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) write_error_ = errno;
}

Result<> OutputFile::commit() {
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) write_error_ = errno;
  errno = write_error_;
  if (write_error_ != 0 ||
      (!temporary_path_.empty() && std::rename(temporary_path_.c_str(), path_.c_str()) != 0)) {
    return system_failure("cannot write " + path_);
  }
  temporary_path_.clear();
  return {};
}

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder && *folder == '/' ? folder : "/tmp";
}

std::string installed_folder(std::string_view relative) {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() /
         relative;
}

}  // namespace borescope
