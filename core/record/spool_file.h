#pragma once

#include <sys/types.h>

#include <atomic>
#include <climits>
#include <mutex>
#include <string>

#include "core/record/spool_format.h"

namespace borescope::record {

// The event table, as a spool embeds it.
std::string event_table_text();

// One process's view of a spool. Any thread may call it. It keeps no descriptor open, because hosts
// close descriptors that they do not know and then reuse their numbers. Failures set errno.
class SpoolFile {
 public:
  // Makes a spool that only this user can read, replacing a regular file at `path`.
  bool create(const char* path, const SpoolSettings& settings);
  bool open(const char* path);
  // Opens it to write records. The creator's event table must begin with ours. `link`, unless it is
  // null, is another way to the same file, for when `path` has been deleted.
  bool join(const char* path, const char* link = nullptr);

  SpoolHeader& header() const { return *static_cast<SpoolHeader*>(segments_[0].load()); }
  const char* path() const { return path_; }

  // An empty block: a new one or, at the cap, the oldest sealed one. Null when the file cannot
  // grow.
  Block* claim_block(BlockUse use);
  void seal(Block& block);

  // For the child of a fork: stray writes must not reach the parent's records.
  void replace_with_private_memory();

 private:
  int open_descriptor() const;
  Block* evict_block();
  Block* block_at(std::uint32_t index);
  void* map_segment(std::uint32_t segment);

  char path_[PATH_MAX] = {};
  char link_[40] = {};
  ino_t inode_ = 0;
  std::mutex mapping_mutex_;
  std::atomic<void*> segments_[kMaxSegments] = {};
};

// Between processes. A wait may end early, so callers check the word again.
void wait_for_change(std::atomic<std::uint32_t>& word, std::uint32_t value, int milliseconds);
void wake_all(std::atomic<std::uint32_t>& word);

}  // namespace borescope::record
