#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/error.h"

struct gzFile_s;

namespace borescope::trace {

constexpr std::uint64_t kMaxTraceBytes = 16ULL << 30;  // After decompression.
constexpr std::uint64_t kMaxValueBytes = 1ULL << 30;   // One event, or the metadata.

// Shared between the thread that loads and the one that watches it.
struct Progress {
  std::atomic<float> fraction = 0;
  std::atomic<bool> cancelled = false;
};

using FileHandle = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// A trace's JSON text, left on disk so that arguments cost no memory. Any thread may read it.
class TraceText {
 public:
  TraceText() = default;
  explicit TraceText(FileHandle file);

  // Up to `size` bytes. Empty once the file has been rewritten in place.
  std::string read(std::uint64_t offset, std::size_t size) const;
  // The JSON value that starts at `offset`.
  std::string value_at(std::uint64_t offset) const;

 private:
  FileHandle file_{nullptr, std::fclose};
  std::int64_t modified_ = 0;
};

// A window that slides over the JSON text of a file, a pipe, a gzip stream or a spool.
class Input {
 public:
  // With `keep_text`, text that cannot be read again in place is copied to a temporary file.
  static Result<Input> open(const std::string& path, bool keep_text, Progress* progress);

  const std::string& path() const { return path_; }
  std::uint64_t file_size() const { return file_size_; }
  std::string_view window() const { return {buffer_.get() + begin_, end_ - begin_}; }
  std::uint64_t offset() const { return buffer_offset_ + begin_; }
  void consume_to(const char* position) { begin_ = position - buffer_.get(); }

  // Adds text to the window, or returns false at the end. It fails when loading is cancelled.
  Result<bool> extend();
  // True if the gzip stream stopped early or failed its checksum.
  bool is_damaged() const { return damaged_; }
  Result<TraceText> take_text();

 private:
  Input() = default;
  Result<> make_room();

  std::string path_;
  Progress* progress_ = nullptr;
  FileHandle file_{nullptr, std::fclose};
  FileHandle copy_{nullptr, std::fclose};
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_{nullptr, nullptr};
  std::uint64_t file_size_ = 0;
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t buffer_offset_ = 0;
  bool damaged_ = false;
};

}  // namespace borescope::trace
