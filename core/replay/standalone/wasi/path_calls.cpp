// Calls on a path. The kernel resolves each, and refuses one that would leave its folder.

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <expected>

#include "core/replay/standalone/wasi/process.h"

namespace borescope::replay::wasi {
namespace {

template <typename T>
using Outcome = std::expected<T, Errno>;

struct Path {
  int folder;
  std::string text;
};

// The last name of a path, and the folder that holds it.
struct Entry {
  OwnedFile folder;
  std::string name;
};

Outcome<std::string> text_at(Call& call, int index) {
  const std::string_view text = call.view(call[index], call[index + 1]);
  if (call.has_fault() || text.contains('\0')) return std::unexpected(Errno::kInvalid);
  if (text.size() >= PATH_MAX) return std::unexpected(Errno::kNameTooLong);
  return std::string(text);
}

Outcome<Path> path_at(Call& call, Process& process, int folder_index, int text_index) {
  const Descriptor* folder = process.find(call[folder_index]);
  if (!folder) return std::unexpected(Errno::kBadDescriptor);
  if (folder->type != kDirectory) return std::unexpected(Errno::kNotDirectory);
  return text_at(call, text_index).transform([&](std::string text) {
    return Path{folder->file.number(), std::move(text)};
  });
}

Outcome<OwnedFile> open_beneath(const Path& path, int flags) {
  const open_how how = {.flags = static_cast<std::uint64_t>(flags | O_CLOEXEC),
                        .mode = (flags & O_CREAT) != 0 ? 0666U : 0U,
                        .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS};
  // The kernel gives up on ".." if anything at all is renamed meanwhile.
  constexpr int kTries = 100;
  for (int tries = 1;; ++tries) {
    OwnedFile file(
        static_cast<int>(syscall(SYS_openat2, path.folder, path.text.c_str(), &how, sizeof how)));
    if (file) return file;
    if (errno == EXDEV) return std::unexpected(Errno::kNotPermitted);
    if ((errno != EAGAIN && errno != EINTR) || tries == kTries)
      return std::unexpected(from_errno());
  }
}

int lookup_flags(std::uint64_t follows_links) {
  return (follows_links & 1) != 0 ? 0 : O_NOFOLLOW;
}

// The file that arguments 0 to 3 name: a folder, whether to follow a link, and a path.
Outcome<OwnedFile> looked_up(Call& call, Process& process) {
  return path_at(call, process, 0, 2).and_then([&](const Path& path) {
    return open_beneath(path, O_PATH | lookup_flags(call[1]));
  });
}

// For the calls that never follow a path's last name, and so cannot be led out by it.
Outcome<Entry> entry_at(Call& call, Process& process, int folder_index, int text_index) {
  return path_at(call, process, folder_index, text_index)
      .and_then([](const Path& path) -> Outcome<Entry> {
        if (path.text.starts_with('/')) return std::unexpected(Errno::kNotPermitted);
        const std::size_t name = path.text.rfind('/', path.text.find_last_not_of('/')) + 1;
        return open_beneath({path.folder, path.text.substr(0, name) + "."}, O_PATH | O_DIRECTORY)
            .transform(
                [&](OwnedFile folder) { return Entry{std::move(folder), path.text.substr(name)}; });
      });
}

Errno open_path(Call& call, Process& process) {
  constexpr int kOpenFlags[] = {O_CREAT, O_DIRECTORY, O_EXCL, O_TRUNC};
  constexpr int kDescriptorFlags[] = {O_APPEND, O_DSYNC, O_NONBLOCK, O_RSYNC, O_SYNC};
  int flags = O_NOCTTY | lookup_flags(call[1]);
  for (std::size_t bit = 0; bit < std::size(kDescriptorFlags); ++bit) {
    if (bit < std::size(kOpenFlags) && (call[4] >> bit & 1) != 0) flags |= kOpenFlags[bit];
    if ((call[7] >> bit & 1) != 0) flags |= kDescriptorFlags[bit];
  }
  if ((flags & O_DIRECTORY) != 0 && (flags & (O_CREAT | O_EXCL | O_TRUNC)) != 0)
    return Errno::kInvalid;
  Descriptor opened{.can_write = (call[5] & kWriteRight) != 0 || (flags & O_TRUNC) != 0,
                    .flags = static_cast<std::uint16_t>(call[7])};
  opened.can_read = (call[5] & kReadRight) != 0 || !opened.can_write;
  if (opened.can_write) flags |= opened.can_read ? O_RDWR : O_WRONLY;
  Outcome<OwnedFile> file = path_at(call, process, 0, 2).and_then([&](const Path& path) {
    return open_beneath(path, flags);
  });
  if (!file) return file.error();
  struct stat status = {};
  fstat(file->number(), &status);
  opened.file = std::move(*file);
  opened.type = type_of(status.st_mode);
  if (opened.type == kDirectory) opened.can_read = false;
  return call.put_u32(call[8], process.add(std::move(opened)));
}

Errno get_status(Call& call, Process& process) {
  const Outcome<OwnedFile> file = looked_up(call, process);
  return file ? put_file_status(call, call[4], file->number()) : file.error();
}

Errno set_times(Call& call, Process& process) {
  const Outcome<OwnedFile> file = looked_up(call, process);
  return file ? set_file_times(call, 4, file->number()) : file.error();
}

Errno read_link(Call& call, Process& process) {
  const Outcome<OwnedFile> link = path_at(call, process, 0, 1).and_then([](const Path& path) {
    return open_beneath(path, O_PATH | O_NOFOLLOW);
  });
  if (!link) return link.error();
  char target[PATH_MAX];
  const ssize_t length = readlinkat(link->number(), "", target, sizeof target);
  if (length < 0) return Errno::kInvalid;
  const std::string_view kept(target, std::min<std::uint64_t>(length, call[4]));
  call.put(call[3], kept);
  return call.put_u32(call[5], kept.size());
}

Errno make_folder(Call& call, Process& process) {
  const Outcome<Entry> entry = entry_at(call, process, 0, 1);
  return entry ? checked(mkdirat(entry->folder.number(), entry->name.c_str(), 0777))
               : entry.error();
}

template <int kFlags>
Errno remove_entry(Call& call, Process& process) {
  const Outcome<Entry> entry = entry_at(call, process, 0, 1);
  return entry ? checked(unlinkat(entry->folder.number(), entry->name.c_str(), kFlags))
               : entry.error();
}

Errno rename_entry(Call& call, Process& process) {
  const Outcome<Entry> from = entry_at(call, process, 0, 1);
  const Outcome<Entry> to = entry_at(call, process, 3, 4);
  if (!from || !to) return from ? to.error() : from.error();
  return checked(
      renameat(from->folder.number(), from->name.c_str(), to->folder.number(), to->name.c_str()));
}

Errno make_hard_link(Call& call, Process& process) {
  if (lookup_flags(call[1]) == 0) return Errno::kInvalid;
  // A slash at the end would make linkat follow the last name.
  if (const Outcome<OwnedFile> source = looked_up(call, process); !source) return source.error();
  const Outcome<Entry> from = entry_at(call, process, 0, 2);
  const Outcome<Entry> to = entry_at(call, process, 4, 5);
  if (!from || !to) return from ? to.error() : from.error();
  return checked(
      linkat(from->folder.number(), from->name.c_str(), to->folder.number(), to->name.c_str(), 0));
}

Errno make_symbolic_link(Call& call, Process& process) {
  const Outcome<std::string> target = text_at(call, 0);
  const Outcome<Entry> link = entry_at(call, process, 2, 3);
  if (!target || !link) return target ? link.error() : target.error();
  if (target->starts_with('/')) return Errno::kNotPermitted;
  return checked(symlinkat(target->c_str(), link->folder.number(), link->name.c_str()));
}

constexpr Definition kCalls[] = {
    {"path_create_directory", "iii", make_folder},
    {"path_filestat_get", "iiiii", get_status},
    {"path_filestat_set_times", "iiiilli", set_times},
    {"path_link", "iiiiiii", make_hard_link},
    {"path_open", "iiiiillii", open_path},
    {"path_readlink", "iiiiii", read_link},
    {"path_remove_directory", "iii", remove_entry<AT_REMOVEDIR>},
    {"path_rename", "iiiiii", rename_entry},
    {"path_symlink", "iiiii", make_symbolic_link},
    {"path_unlink_file", "iii", remove_entry<0>},
};

}  // namespace

std::span<const Definition> path_calls() {
  return kCalls;
}

}  // namespace borescope::replay::wasi
