#pragma once

#include <sys/stat.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/replay/program.h"
#include "core/replay/standalone/wasi/call.h"

namespace borescope::replay::wasi {

// A descriptor of the system's, closed with this. It is negative, with errno set, after a failure.
class OwnedFile {
 public:
  OwnedFile() = default;
  explicit OwnedFile(int number) : number_(number) {}
  OwnedFile(OwnedFile&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  OwnedFile& operator=(OwnedFile other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~OwnedFile();

  int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

enum FileType : std::uint8_t {
  kUnknownType,
  kBlockDevice,
  kCharacterDevice,
  kDirectory,
  kRegularFile,
  kSymbolicLink = 7,
};

constexpr std::uint16_t kAppendFlag = 1;
constexpr std::uint16_t kNonBlockingFlag = 4;
constexpr std::uint16_t kSyncFlags = 2 | 8 | 16;
constexpr std::uint64_t kReadRight = 1 << 1;
constexpr std::uint64_t kWriteRight = 1 << 6;

struct Descriptor {
  OwnedFile file;  // None for a standard stream that is empty, or dropped.
  // A standard stream claims to be a terminal, so that C libraries lose no line to a trap.
  FileType type = kCharacterDevice;
  bool is_stream = false;
  bool can_read = false;
  bool can_write = false;
  std::uint16_t flags = 0;
  std::optional<std::string> given_as;  // The module's name for a folder of --dir.
  std::vector<std::string> entries;     // As fd_readdir gives them, from when it began.
};

// What a module has outside its store. Only the first pass over a run uses it, so no checkpoint
// need hold it.
struct Process {
  static Result<Process> start(const Invocation& invocation, const std::string& program_name);

  Descriptor* find(std::uint64_t number);
  // Gives it the lowest number that is free.
  std::uint32_t add(Descriptor descriptor);

  std::vector<std::string> command_line;
  std::vector<std::string> environment;
  std::map<std::uint32_t, Descriptor> descriptors;
};

struct Definition {
  std::string_view name;
  std::string_view params;  // i for i32 and l for i64.
  Errno (*run)(Call&, Process&);
};

// For a call whose first argument is a descriptor.
template <Errno (*run)(Call&, Descriptor&)>
Errno on_descriptor(Call& call, Process& process) {
  Descriptor* descriptor = process.find(call[0]);
  return descriptor ? run(call, *descriptor) : Errno::kBadDescriptor;
}

// Those that need no descriptor, with poll_oneoff; those on a descriptor; those on a path.
std::span<const Definition> process_calls();
std::span<const Definition> descriptor_calls();
std::span<const Definition> path_calls();

FileType type_of(mode_t mode);
Errno put_file_status(Call& call, std::uint64_t address, int file);
// The times and their flags are the three arguments from `first`.
Errno set_file_times(Call& call, int first, int file);

}  // namespace borescope::replay::wasi
