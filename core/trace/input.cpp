#include "core/trace/input.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>

#include "core/trace/export/spool_export.h"
#include "core/trace/json_cursor.h"

namespace borescope::trace {
namespace {

// Small enough to stay in the processor's cache between the read and the parse.
constexpr std::size_t kChunkBytes = 256 << 10;

std::int64_t modification_time(std::FILE* file) {
  struct stat status = {};
  fstat(fileno(file), &status);
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

std::unexpected<Error> too_large(const std::string& path) {
  return failure(
      fmt::format("{} is larger than {} GiB, the limit for a trace", path, kMaxTraceBytes >> 30));
}

Result<FileHandle> export_to_temporary_file(const std::string& spool) {
  const Result<std::string> json = spool_to_json(spool);
  if (!json) return std::unexpected(json.error());
  FileHandle file(std::tmpfile(), std::fclose);
  if (!file || std::fwrite(json->data(), json->size(), 1, file.get()) != 1 ||
      std::fflush(file.get()) != 0 || lseek(fileno(file.get()), 0, SEEK_SET) != 0) {
    return system_failure("cannot make a temporary copy of " + spool);
  }
  return file;
}

Result<FileHandle> open_json(const std::string& path) {
  if (is_spool(path)) return export_to_temporary_file(path);
  FileHandle file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return system_failure("cannot read " + path);
  return file;
}

}  // namespace

TraceText::TraceText(FileHandle file)
    : file_(std::move(file)), modified_(modification_time(file_.get())) {}

std::string TraceText::read(std::uint64_t offset, std::size_t size) const {
  std::string text;
  if (!file_ || modification_time(file_.get()) != modified_) return text;
  text.resize_and_overwrite(size, [&](char* bytes, std::size_t) {
    return std::max<ssize_t>(0, pread(fileno(file_.get()), bytes, size, offset));
  });
  return text;
}

std::string TraceText::value_at(std::uint64_t offset) const {
  for (std::size_t size = 512;; size *= 8) {
    const std::string text = read(offset, size);
    JsonCursor cursor(text);
    if (std::string_view value; cursor.value(value)) return std::string(value);
    if (!cursor.exhausted() || text.size() < size) return {};
  }
}

Result<Input> Input::open(const std::string& path, bool keep_text, Progress* progress) {
  auto file = open_json(path);
  if (!file) return std::unexpected(file.error());
  Input input;
  input.path_ = path;
  input.progress_ = progress;
  input.file_ = std::move(*file);

  const int descriptor = fileno(input.file_.get());
  struct stat status = {};
  fstat(descriptor, &status);
  input.file_size_ = status.st_size;
  if (input.file_size_ > kMaxTraceBytes) return too_large(path);
  if (S_ISDIR(status.st_mode)) return failure(path + " is a folder, not a trace");

  input.stream_ = {gzdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "rb"), gzclose};
  if (!input.stream_) return system_failure("cannot read " + path);
  if (keep_text && (!S_ISREG(status.st_mode) || gzdirect(input.stream_.get()) == 0)) {
    input.copy_.reset(std::tmpfile());
    if (!input.copy_) return system_failure("cannot make a temporary copy of " + path);
  }
  return input;
}

// The window at least doubles, so parsing a long value again after each read stays linear.
Result<> Input::make_room() {
  const std::size_t kept = end_ - begin_;
  if (kept >= kMaxValueBytes) {
    return failure(fmt::format("{} has a value at byte {} that is longer than the limit of {} GiB",
                               path_, offset(), kMaxValueBytes >> 30));
  }
  const std::size_t wanted = std::clamp<std::size_t>(kept * 4, kChunkBytes, kMaxValueBytes);
  if (wanted > capacity_) {
    auto larger = std::make_unique_for_overwrite<char[]>(wanted);
    std::ranges::copy(window(), larger.get());
    buffer_ = std::move(larger);
    capacity_ = wanted;
  } else {
    std::memmove(buffer_.get(), buffer_.get() + begin_, kept);
  }
  buffer_offset_ += begin_;
  begin_ = 0;
  end_ = kept;
  return {};
}

Result<bool> Input::extend() {
  if (progress_ && progress_->cancelled) return failure("loading was cancelled");
  if (auto room = make_room(); !room) return std::unexpected(room.error());
  const std::size_t wanted = std::min(capacity_ - end_, std::max(kChunkBytes, end_ * 3));
  const int count = gzread(stream_.get(), buffer_.get() + end_, wanted);
  int error = Z_OK;
  gzerror(stream_.get(), &error);
  if (error == Z_ERRNO) return system_failure("cannot read " + path_);
  damaged_ = damaged_ || error != Z_OK;
  if (count <= 0) return false;

  if (copy_ && std::fwrite(buffer_.get() + end_, count, 1, copy_.get()) != 1) {
    return system_failure("cannot make a temporary copy of " + path_);
  }
  end_ += count;
  if (buffer_offset_ + end_ > kMaxTraceBytes) return too_large(path_);
  if (progress_ && file_size_ > 0) {
    constexpr float kShareOfReading = 0.8F;  // The rest is sorting and indexing.
    progress_->fraction = kShareOfReading * gzoffset(stream_.get()) / file_size_;
  }
  return true;
}

Result<TraceText> Input::take_text() {
  if (copy_ && std::fflush(copy_.get()) != 0) {
    return system_failure("cannot make a temporary copy of " + path_);
  }
  return TraceText(std::move(copy_ ? copy_ : file_));
}

}  // namespace borescope::trace
