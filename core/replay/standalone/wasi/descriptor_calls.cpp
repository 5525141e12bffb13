// Calls on a stream, an open file or an open folder.

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>

#include "core/replay/standalone/wasi/process.h"

namespace borescope::replay::wasi {
namespace {

constexpr std::uint64_t kMostBytesRead = 1 << 20;
// Rights are only told, as wasmtime does: what is enforced is reading and writing.
constexpr std::uint64_t kFileRights = 0x8e001ff;
constexpr std::uint64_t kFolderRights = 0x7b7fe00;

// A stream is shared with our own parent, so its mode is left alone and it is asked beforehand.
bool would_block(const Descriptor& descriptor, short event) {
  pollfd file = {.fd = descriptor.file.number(), .events = event};
  return (descriptor.flags & kNonBlockingFlag) != 0 && descriptor.file && poll(&file, 1, 0) == 0;
}

template <bool kAtOffset>
Errno read_bytes(Call& call, Descriptor& from) {
  if (!from.can_read) return Errno::kBadDescriptor;
  if (kAtOffset && from.is_stream) return Errno::kCannotSeek;
  const auto [vectors, size] = call.io_vectors();
  if (call.has_fault()) return Errno::kFault;
  if (would_block(from, POLLIN)) return Errno::kAgain;
  std::string bytes(std::min(size, kMostBytesRead), '\0');
  const int file = from.file.number();
  ssize_t count = 0;
  if (from.file) {
    count = TEMP_FAILURE_RETRY(
        kAtOffset ? pread(file, bytes.data(), bytes.size(), static_cast<off_t>(call[3]))
                  : read(file, bytes.data(), bytes.size()));
  }
  if (count < 0) return from_errno();
  call.scatter(vectors, std::string_view(bytes).substr(0, count));
  return call.put_u32(call[kAtOffset ? 4 : 3], count);
}

template <bool kAtOffset>
Errno write_bytes(Call& call, Descriptor& to) {
  if (!to.can_write) return Errno::kBadDescriptor;
  if (kAtOffset && to.is_stream) return Errno::kCannotSeek;
  const auto [vectors, size] = call.io_vectors();
  if (call.has_fault()) return Errno::kFault;
  if (size > UINT32_MAX) return Errno::kInvalid;
  const int file = to.file.number();
  // That much fits into a pipe that has any room.
  const std::size_t most = to.is_stream && (to.flags & kNonBlockingFlag) != 0 ? PIPE_BUF : SIZE_MAX;
  std::uint64_t done = to.file ? 0 : size;
  const auto finish = [&](Errno error) {
    return done == 0 && size != 0 ? error : call.put_u32(call[kAtOffset ? 4 : 3], done);
  };
  for (const IoVector& vector : vectors) {
    for (std::string_view rest = call.view(vector.address, vector.size);
         done < size && !rest.empty();) {
      if (would_block(to, POLLOUT)) return finish(Errno::kAgain);
      const ssize_t count = TEMP_FAILURE_RETRY(
          kAtOffset ? pwrite(file, rest.data(), rest.size(), static_cast<off_t>(call[3] + done))
                    : write(file, rest.data(), std::min(rest.size(), most)));
      if (count < 0) return finish(from_errno());
      rest.remove_prefix(count);
      done += count;
    }
  }
  return finish(Errno::kSuccess);
}

Errno seek_to(Call& call, Descriptor& descriptor, std::uint64_t offset, std::uint64_t whence,
              std::uint64_t result) {
  constexpr int kWhence[] = {SEEK_SET, SEEK_CUR, SEEK_END};
  if (descriptor.is_stream) return Errno::kCannotSeek;
  if (descriptor.type == kDirectory) return Errno::kBadDescriptor;
  if (whence >= std::size(kWhence)) return Errno::kInvalid;
  const off_t position =
      lseek(descriptor.file.number(), static_cast<off_t>(offset), kWhence[whence]);
  return position < 0 ? from_errno() : call.put_u64(result, position);
}

Errno seek(Call& call, Descriptor& descriptor) {
  return seek_to(call, descriptor, call[1], call[2], call[3]);
}

Errno tell(Call& call, Descriptor& descriptor) {
  return seek_to(call, descriptor, 0, 1, call[1]);
}

Errno describe(Call& call, Descriptor& descriptor) {
  std::uint64_t rights = descriptor.is_stream ? kReadRight | kWriteRight : kFileRights;
  if (!descriptor.can_read) rights &= ~kReadRight;
  if (!descriptor.can_write) rights &= ~kWriteRight;
  const bool is_folder = descriptor.type == kDirectory;
  return call.put(call[1], bytes_of(std::array<std::uint64_t, 3>{
                               descriptor.type | std::uint64_t{descriptor.flags} << 16,
                               is_folder ? kFolderRights : rights,
                               is_folder ? kFolderRights | kFileRights : 0}));
}

Errno set_flags(Call& call, Descriptor& descriptor) {
  if (descriptor.type == kDirectory) return Errno::kBadDescriptor;
  if ((call[1] & ~(kAppendFlag | kNonBlockingFlag)) != (descriptor.flags & kSyncFlags)) {
    return Errno::kInvalid;
  }
  descriptor.flags = static_cast<std::uint16_t>(call[1]);
  if (descriptor.is_stream) return Errno::kSuccess;
  return checked(fcntl(descriptor.file.number(), F_SETFL,
                       ((call[1] & kAppendFlag) != 0 ? O_APPEND : 0) |
                           ((call[1] & kNonBlockingFlag) != 0 ? O_NONBLOCK : 0)));
}

Errno get_status(Call& call, Descriptor& descriptor) {
  if (!descriptor.is_stream) return put_file_status(call, call[1], descriptor.file.number());
  return call.put(call[1], bytes_of(std::array<std::uint64_t, 8>{0, 0, descriptor.type}));
}

Errno set_times(Call& call, Descriptor& descriptor) {
  if (descriptor.is_stream) return Errno::kBadDescriptor;
  return set_file_times(call, 1, descriptor.file.number());
}

Errno set_size(Call& call, Descriptor& descriptor) {
  if (descriptor.type != kRegularFile) return Errno::kBadDescriptor;
  return checked(ftruncate(descriptor.file.number(), static_cast<off_t>(call[1])));
}

Errno allocate(Call& call, Descriptor& descriptor) {
  if (descriptor.type != kRegularFile) return Errno::kBadDescriptor;
  if (call[2] == 0) return Errno::kSuccess;
  errno = posix_fallocate(descriptor.file.number(), static_cast<off_t>(call[1]),
                          static_cast<off_t>(call[2]));
  return from_errno();
}

Errno advise(Call& call, Descriptor& descriptor) {
  constexpr std::uint64_t kLastAdvice = 5;
  if (descriptor.type != kRegularFile) return Errno::kBadDescriptor;
  return call[3] <= kLastAdvice ? Errno::kSuccess : Errno::kInvalid;
}

Errno flush(Call&, Descriptor& descriptor) {
  return descriptor.is_stream ? Errno::kSuccess : checked(fsync(descriptor.file.number()));
}

Errno list_entries(Descriptor& folder) {
  dirent** found = nullptr;
  const int count = scandirat(folder.file.number(), ".", &found, nullptr,
                              [](const dirent** left, const dirent** right) {
                                const auto key = [](std::string_view name) {
                                  return std::pair(name != "." && name != "..", name);
                                };
                                return key((*left)->d_name) < key((*right)->d_name) ? -1 : 1;
                              });
  if (count < 0) return from_errno();
  folder.entries.clear();
  for (dirent* entry : std::span(found, count)) {
    const std::uint64_t type = type_of(DTTOIF(entry->d_type));
    const std::array<std::uint64_t, 3> head = {folder.entries.size() + 1, entry->d_ino,
                                               std::strlen(entry->d_name) | type << 32};
    folder.entries.push_back(bytes_of(head) + entry->d_name);
    std::free(entry);
  }
  std::free(found);
  return Errno::kSuccess;
}

Errno read_folder(Call& call, Descriptor& folder) {
  if (folder.type != kDirectory) return Errno::kBadDescriptor;
  if (call[3] == 0 || folder.entries.empty()) {
    if (const Errno error = list_entries(folder); error != Errno::kSuccess) return error;
  }
  // A buffer that is filled to its end, even in the middle of an entry, says that there is more.
  std::string bytes;
  for (std::uint64_t next = call[3]; next < folder.entries.size() && bytes.size() < call[2];
       ++next) {
    bytes += folder.entries[next];
  }
  bytes.resize(std::min<std::uint64_t>(bytes.size(), call[2]));
  call.put(call[1], bytes);
  return call.put_u32(call[4], bytes.size());
}

Errno describe_given_folder(Call& call, Descriptor& folder) {
  if (!folder.given_as) return Errno::kBadDescriptor;
  return call.put_u64(call[1], std::uint64_t{folder.given_as->size()} << 32);
}

Errno name_given_folder(Call& call, Descriptor& folder) {
  if (!folder.given_as) return Errno::kBadDescriptor;
  return folder.given_as->size() <= call[2] ? call.put(call[1], *folder.given_as)
                                            : Errno::kNameTooLong;
}

Errno close_descriptor(Call& call, Process& process) {
  return process.descriptors.erase(call[0]) != 0 ? Errno::kSuccess : Errno::kBadDescriptor;
}

Errno renumber(Call& call, Process& process) {
  Descriptor* from = process.find(call[0]);
  Descriptor* to = process.find(call[1]);
  if (!from || !to) return Errno::kBadDescriptor;
  if (from == to) return Errno::kSuccess;
  *to = std::move(*from);
  return close_descriptor(call, process);
}

template <Errno kError>
Errno refuse(Call&, Descriptor&) {
  return kError;
}

constexpr Definition kCalls[] = {
    {"fd_advise", "illi", on_descriptor<advise>},
    {"fd_allocate", "ill", on_descriptor<allocate>},
    {"fd_close", "i", close_descriptor},
    {"fd_datasync", "i", on_descriptor<flush>},
    {"fd_fdstat_get", "ii", on_descriptor<describe>},
    {"fd_fdstat_set_flags", "ii", on_descriptor<set_flags>},
    {"fd_fdstat_set_rights", "ill", on_descriptor<refuse<Errno::kNotSupported>>},
    {"fd_filestat_get", "ii", on_descriptor<get_status>},
    {"fd_filestat_set_size", "il", on_descriptor<set_size>},
    {"fd_filestat_set_times", "illi", on_descriptor<set_times>},
    {"fd_pread", "iiili", on_descriptor<read_bytes<true>>},
    {"fd_prestat_dir_name", "iii", on_descriptor<name_given_folder>},
    {"fd_prestat_get", "ii", on_descriptor<describe_given_folder>},
    {"fd_pwrite", "iiili", on_descriptor<write_bytes<true>>},
    {"fd_read", "iiii", on_descriptor<read_bytes<false>>},
    {"fd_readdir", "iiili", on_descriptor<read_folder>},
    {"fd_renumber", "ii", renumber},
    {"fd_seek", "ilii", on_descriptor<seek>},
    {"fd_sync", "i", on_descriptor<flush>},
    {"fd_tell", "ii", on_descriptor<tell>},
    {"fd_write", "iiii", on_descriptor<write_bytes<false>>},
    {"sock_accept", "iii", on_descriptor<refuse<Errno::kNotSocket>>},
    {"sock_recv", "iiiiii", on_descriptor<refuse<Errno::kNotSocket>>},
    {"sock_send", "iiiii", on_descriptor<refuse<Errno::kNotSocket>>},
    {"sock_shutdown", "ii", on_descriptor<refuse<Errno::kNotSocket>>},
};

}  // namespace

std::span<const Definition> descriptor_calls() {
  return kCalls;
}

}  // namespace borescope::replay::wasi
