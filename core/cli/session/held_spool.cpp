#include "core/cli/session/held_spool.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "core/base/file.h"

namespace borescope::cli {

namespace fs = std::filesystem;

Result<std::unique_ptr<HeldSpool>> HeldSpool::create(const std::string& trace,
                                                     const record::SpoolSettings& settings) {
  const auto create_at = [&](const std::string& stem) -> Result<std::unique_ptr<HeldSpool>> {
    const std::string path = fmt::format("{}.{}.spool", stem, getpid());
    if (!std::make_unique<record::SpoolFile>()->create(path.c_str(), settings)) {
      return system_failure("cannot write " + path);
    }
    return open(path);
  };
  std::error_code ignored;
  if (!fs::exists(trace, ignored) || fs::is_regular_file(trace, ignored)) {
    if (auto beside_trace = create_at(trace)) return beside_trace;
  }
  return create_at(temporary_folder() + "/borescope");
}

Result<std::unique_ptr<HeldSpool>> HeldSpool::open(const std::string& path) {
  auto spool = std::make_unique<HeldSpool>();
  spool->name_ = path;
  spool->descriptor_ = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  // Inside a PID namespace, /proc may know us by another number than getpid() does.
  std::error_code ignored;
  const std::string link = fmt::format(
      "/proc/{}/fd/{}", fs::read_symlink("/proc/self", ignored).c_str(), spool->descriptor_);
  if (spool->descriptor_ < 0 || !spool->file_.open(link.c_str())) {
    return system_failure("cannot use " + path);
  }
  return spool;
}

HeldSpool::~HeldSpool() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool HeldSpool::is_deleted() const {
  struct stat status = {};
  return fstat(descriptor_, &status) != 0 || status.st_nlink == 0;
}

void HeldSpool::remove() const {
  // The program may have moved the folder that it is in.
  std::error_code ignored;
  if (!is_deleted()) fs::remove(fs::read_symlink(file_.path(), ignored), ignored);
}

}  // namespace borescope::cli
