#include "core/record/spool_file.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "core/record/clock.h"
#include "core/record/events.h"

namespace borescope::record {
namespace {

constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which older headers lack.

// Without reserved space, a full disk would raise SIGBUS in the host. Past the limit on file size,
// the attempt itself would raise SIGXFSZ.
bool reserve(int descriptor, std::uint64_t offset) {
  rlimit limit = {};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (limit.rlim_cur != RLIM_INFINITY && offset + kSegmentBytes > limit.rlim_cur) {
    errno = EFBIG;
    return false;
  }
  do {
    errno = posix_fallocate64(descriptor, static_cast<off64_t>(offset), kSegmentBytes);
  } while (errno == EINTR);
  return errno == 0;
}

// Once the run has ended, its number may be that of another process, with other files.
bool leads_to_spool(const char* link) {
  char target[PATH_MAX] = {};
  return readlink(link, target, sizeof target - 1) > 0 && std::strstr(target, ".spool");
}

}  // namespace

std::string event_table_text() {
  std::string text;
  for (const EventInfo& event : kEventTable) {
    text.append(event.name).append("\t").append(event.category).append("\t");
    text.append(1, event.shape).append("\t").append(event.fields).append("\n");
  }
  return text;
}

bool SpoolFile::create(const char* path, const SpoolSettings& settings) {
  // A path such as /dev/null is refused below, not replaced.
  struct stat64 old = {};
  if (lstat64(path, &old) == 0 && S_ISREG(old.st_mode)) unlink(path);
  const int descriptor = ::open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0) return false;
  ::close(descriptor);
  if (!realpath(path, path_) || !block_at(0)) {
    const int reason = errno;
    unlink(path);
    errno = reason;
    return false;
  }
  const std::string table = event_table_text();
  SpoolHeader& fresh = header();
  fresh.version = kSpoolVersion;
  fresh.table_bytes = static_cast<std::uint32_t>(table.size());
  fresh.start_time = now();
  fresh.settings = settings;
  fresh.next_id = 1;
  fresh.block_count = 1;
  std::memcpy(static_cast<void*>(&fresh + 1), table.data(), table.size());
  std::memcpy(fresh.magic, kSpoolMagic, sizeof kSpoolMagic);
  return true;
}

bool SpoolFile::open(const char* path) {
  // The process may change its folder, but a link in /proc leads to the file only as it is.
  if (*path == '/') {
    std::snprintf(path_, sizeof path_, "%s", path);
  } else if (!realpath(path, path_)) {
    return false;
  }
  struct stat64 status = {};
  if (stat64(path_, &status) != 0 && (errno != ENOENT || stat64(link_, &status) != 0)) return false;
  errno = EPROTO;
  if (status.st_size < kSegmentBytes || !block_at(0)) return false;
  errno = EPROTO;
  return std::memcmp(header().magic, kSpoolMagic, sizeof kSpoolMagic) == 0 &&
         header().version == kSpoolVersion;
}

bool SpoolFile::join(const char* path, const char* link) {
  if (link && leads_to_spool(link)) std::snprintf(link_, sizeof link_, "%s", link);
  if (!open(path)) return false;
  const std::string table = event_table_text();
  errno = EPROTO;
  return header().table_bytes >= table.size() &&
         std::memcmp(&header() + 1, table.data(), table.size()) == 0;
}

Block* SpoolFile::claim_block(BlockUse use) {
  Block* block = evict_block();
  if (!block) {
    block = block_at(header().block_count.fetch_add(1));
    if (!block) return nullptr;
    // One call is cheaper than a fault for each page.
    madvise(block, kBlockBytes, kPopulateWrite);
  }
  if (use == BlockUse::kSlots) std::memset(block->words, 0, sizeof block->words);
  block->pid = static_cast<std::uint32_t>(getpid());
  block->use.store(use, std::memory_order_release);
  return block;
}

void SpoolFile::seal(Block& block) {
  block.use.store(BlockUse::kSealed, std::memory_order_release);
  header().sealed_count.fetch_add(1);
}

Block* SpoolFile::evict_block() {
  SpoolHeader& shared = header();
  const std::uint32_t count = shared.block_count.load();
  const std::uint64_t cap = shared.settings.cap_bytes / kBlockBytes;
  // The timeline keeps a quarter of the cap, however much else must stay.
  if (count < cap || shared.sealed_count.load() <= cap / 4) return nullptr;
  for (std::uint32_t tries = 0; tries < count; ++tries) {
    const std::uint32_t index = shared.eviction_hand.fetch_add(1) % count;
    Block* block = index == 0 ? nullptr : block_at(index);
    BlockUse sealed = BlockUse::kSealed;
    if (!block || !block->use.compare_exchange_strong(sealed, BlockUse::kNone)) continue;
    shared.sealed_count.fetch_sub(1);
    shared.dropped_events.fetch_add(block->record_count);
    block->generation.fetch_add(1);
    block->used_words.store(0);
    block->record_count = 0;
    return block;
  }
  return nullptr;
}

Block* SpoolFile::block_at(std::uint32_t index) {
  const std::uint32_t segment = index / kBlocksPerSegment;
  if (segment >= kMaxSegments) {
    errno = EFBIG;
    return nullptr;
  }
  void* memory = segments_[segment].load(std::memory_order_acquire);
  if (!memory) memory = map_segment(segment);
  return memory ? static_cast<Block*>(memory) + index % kBlocksPerSegment : nullptr;
}

int SpoolFile::open_descriptor() const {
  constexpr int kFlags = O_RDWR | O_CLOEXEC | O_LARGEFILE;
  const int descriptor = ::open(path_, kFlags);
  if (descriptor >= 0 || errno != ENOENT) return descriptor;
  if (leads_to_spool(link_)) return ::open(link_, kFlags);
  errno = ENOENT;
  return -1;
}

void* SpoolFile::map_segment(std::uint32_t segment) {
  const std::lock_guard lock(mapping_mutex_);
  if (void* mapped = segments_[segment].load()) return mapped;
  const int descriptor = open_descriptor();
  if (descriptor < 0) return nullptr;
  struct stat64 status = {};
  fstat64(descriptor, &status);
  if (inode_ == 0) inode_ = static_cast<ino_t>(status.st_ino);

  const std::uint64_t offset = std::uint64_t{segment} * kSegmentBytes;
  void* memory = MAP_FAILED;
  errno = ENOENT;
  if (static_cast<ino_t>(status.st_ino) == inode_ && reserve(descriptor, offset)) {
    memory = mmap64(nullptr, kSegmentBytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
                    static_cast<off64_t>(offset));
  }
  const int reason = errno;
  ::close(descriptor);
  errno = reason;
  if (memory == MAP_FAILED) return nullptr;
  segments_[segment].store(memory, std::memory_order_release);
  return memory;
}

void SpoolFile::replace_with_private_memory() {
  for (std::atomic<void*>& segment : segments_) {
    void* memory = segment.load();
    if (memory && mmap(memory, kSegmentBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) {
      return;
    }
  }
}

void wait_for_change(std::atomic<std::uint32_t>& word, std::uint32_t value, int milliseconds) {
  const timespec timeout = {milliseconds / 1000, milliseconds % 1000 * 1'000'000L};
  syscall(SYS_futex, &word, FUTEX_WAIT, value, &timeout, nullptr, 0);
}

void wake_all(std::atomic<std::uint32_t>& word) {
  syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace borescope::record
