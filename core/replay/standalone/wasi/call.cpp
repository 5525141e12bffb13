#include "core/replay/standalone/wasi/call.h"

#include <cerrno>
#include <cstring>

namespace borescope::replay::wasi {
namespace {

constexpr std::uint64_t kMostVectors = 1024;

// In the order of WASI's numbers.
// clang-format off
constexpr int kSystemErrors[] = {
    0, E2BIG, EACCES, EADDRINUSE, EADDRNOTAVAIL, EAFNOSUPPORT, EAGAIN, EALREADY, EBADF, EBADMSG,
    EBUSY, ECANCELED, ECHILD, ECONNABORTED, ECONNREFUSED, ECONNRESET, EDEADLK, EDESTADDRREQ, EDOM,
    EDQUOT, EEXIST, EFAULT, EFBIG, EHOSTUNREACH, EIDRM, EILSEQ, EINPROGRESS, EINTR, EINVAL, EIO,
    EISCONN, EISDIR, ELOOP, EMFILE, EMLINK, EMSGSIZE, EMULTIHOP, ENAMETOOLONG, ENETDOWN, ENETRESET,
    ENETUNREACH, ENFILE, ENOBUFS, ENODEV, ENOENT, ENOEXEC, ENOLCK, ENOLINK, ENOMEM, ENOMSG,
    ENOPROTOOPT, ENOSPC, ENOSYS, ENOTCONN, ENOTDIR, ENOTEMPTY, ENOTRECOVERABLE, ENOTSOCK, ENOTSUP,
    ENOTTY, ENXIO, EOVERFLOW, EOWNERDEAD, EPERM, EPIPE, EPROTO, EPROTONOSUPPORT, EPROTOTYPE, ERANGE,
    EROFS, ESPIPE, ESRCH, ESTALE, ETIMEDOUT, ETXTBSY, EXDEV};
// clang-format on
static_assert(kSystemErrors[std::to_underlying(Errno::kCannotSeek)] == ESPIPE);

template <typename T>
bool take(std::string_view& bytes, T& value) {
  if (bytes.size() < sizeof value) return false;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return true;
}

}  // namespace

Errno from_errno() {
  const int* found = std::ranges::find(kSystemErrors, errno);
  return found == std::end(kSystemErrors) ? Errno::kInputOutput
                                          : static_cast<Errno>(found - kSystemErrors);
}

std::string_view Call::view(std::uint64_t address, std::uint64_t size) {
  const auto bytes = memory_ != nullptr ? memory_->read(address, size) : std::nullopt;
  has_fault_ |= !bytes;
  return bytes.value_or("");
}

std::pair<std::vector<IoVector>, std::uint64_t> Call::io_vectors() {
  auto vectors = array<IoVector>((*this)[1], std::min((*this)[2], kMostVectors));
  std::uint64_t size = 0;
  for (const IoVector& vector : vectors) size += view(vector.address, vector.size).size();
  return {std::move(vectors), size};
}

Errno Call::put(std::uint64_t address, std::string_view bytes) {
  has_fault_ |= address > UINT32_MAX;
  view(address, bytes.size());
  if (has_fault_) return Errno::kSuccess;
  const IoVector place{static_cast<std::uint32_t>(address),
                       static_cast<std::uint32_t>(bytes.size())};
  writes_.append(bytes_of(place)).append(bytes);
  return Errno::kSuccess;
}

Errno Call::scatter(std::span<const IoVector> vectors, std::string_view bytes) {
  for (const IoVector& vector : vectors) {
    const std::string_view part = bytes.substr(0, vector.size);
    if (!part.empty()) put(vector.address, part);
    bytes.remove_prefix(part.size());
  }
  return Errno::kSuccess;
}

std::string Call::answer(Errno result) && {
  return std::move(writes_) + bytes_of(has_fault_ ? Errno::kFault : result);
}

std::optional<Errno> apply_answer(std::string_view answer, interp::Memory* memory) {
  for (IoVector place = {}; take(answer, place); answer.remove_prefix(place.size)) {
    if (place.size > answer.size() || memory == nullptr ||
        !memory->write(place.address, answer.substr(0, place.size))) {
      return std::nullopt;
    }
  }
  Errno result = {};
  return take(answer, result) ? std::optional(result) : std::nullopt;
}

}  // namespace borescope::replay::wasi
