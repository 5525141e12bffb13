#include "core/replay/standalone/wasi/process.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace borescope::replay::wasi {
namespace {

constexpr std::uint64_t kNanosecondsPerSecond = 1'000'000'000;

std::uint64_t nanoseconds_of(const timespec& time) {
  return time.tv_sec * kNanosecondsPerSecond + time.tv_nsec;
}

}  // namespace

OwnedFile::~OwnedFile() {
  const int reason = errno;
  if (number_ >= 0) close(number_);
  errno = reason;
}

Result<Process> Process::start(const Invocation& invocation, const std::string& program_name) {
  Process process{.command_line = invocation.command_line, .environment = invocation.environment};
  process.command_line.insert(process.command_line.begin(), program_name);
  for (const int stream : {invocation.input, invocation.output, invocation.error}) {
    const bool is_input = process.descriptors.empty();
    process.add({.file = OwnedFile(fcntl(stream, F_DUPFD_CLOEXEC, 3)),
                 .is_stream = true,
                 .can_read = is_input,
                 .can_write = !is_input});
  }
  for (const std::string& folder : invocation.folders) {
    const std::size_t colons = folder.find("::");
    const std::string path = folder.substr(0, colons);
    OwnedFile file(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!file) return system_failure("cannot open the folder " + path);
    process.add({.file = std::move(file),
                 .type = kDirectory,
                 .given_as = colons == std::string::npos ? path : folder.substr(colons + 2)});
  }
  return process;
}

Descriptor* Process::find(std::uint64_t number) {
  const auto found = descriptors.find(static_cast<std::uint32_t>(number));
  return found == descriptors.end() ? nullptr : &found->second;
}

std::uint32_t Process::add(Descriptor descriptor) {
  std::uint32_t number = 0;
  for (auto used = descriptors.begin(); used != descriptors.end() && used->first == number;
       ++used) {
    ++number;
  }
  descriptors.emplace(number, std::move(descriptor));
  return number;
}

FileType type_of(mode_t mode) {
  if (S_ISREG(mode)) return kRegularFile;
  if (S_ISDIR(mode)) return kDirectory;
  if (S_ISLNK(mode)) return kSymbolicLink;
  if (S_ISCHR(mode)) return kCharacterDevice;
  return S_ISBLK(mode) ? kBlockDevice : kUnknownType;
}

Errno put_file_status(Call& call, std::uint64_t address, int file) {
  struct stat status = {};
  if (fstat(file, &status) != 0) return from_errno();
  return call.put(address,
                  bytes_of(std::array<std::uint64_t, 8>{
                      status.st_dev, status.st_ino, type_of(status.st_mode), status.st_nlink,
                      static_cast<std::uint64_t>(status.st_size), nanoseconds_of(status.st_atim),
                      nanoseconds_of(status.st_mtim), nanoseconds_of(status.st_ctim)}));
}

Errno set_file_times(Call& call, int first, int file) {
  constexpr std::uint64_t kGiven = 1;
  constexpr std::uint64_t kNow = 2;
  timespec times[2] = {};
  for (const int which : {0, 1}) {
    const std::uint64_t choice = call[first + 2] >> (2 * which) & (kGiven | kNow);
    if (choice == (kGiven | kNow)) return Errno::kInvalid;
    const std::uint64_t time = call[first + which];
    times[which] = {static_cast<time_t>(time / kNanosecondsPerSecond),
                    static_cast<long>(time % kNanosecondsPerSecond)};
    if (choice != kGiven) times[which].tv_nsec = choice == kNow ? UTIME_NOW : UTIME_OMIT;
  }
  return checked(utimensat(file, "", times, AT_EMPTY_PATH));
}

}  // namespace borescope::replay::wasi
