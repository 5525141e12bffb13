#pragma once

// The layout of a spool, the same on 32-bit and 64-bit little-endian machines. Every traced process
// maps the one file: a header, which takes the first block, and then blocks of records.

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "core/record/facts.h"

namespace borescope::record {

inline constexpr char kSpoolMagic[16] = "borescope spool";
constexpr std::uint32_t kSpoolVersion = 1;

constexpr std::uint32_t kBlockBytes = 32 << 10;
constexpr std::uint32_t kBlocksPerSegment = 32;  // The file grows, and is mapped, by segments.
constexpr std::uint32_t kSegmentBytes = kBlockBytes * kBlocksPerSegment;
constexpr std::uint32_t kMaxSegments = 8192;
constexpr std::uint64_t kDefaultCapBytes = 64 << 20;
constexpr std::uint64_t kDefaultSnapshotLimitBytes = 128 << 20;

struct SpoolSettings {
  std::uint64_t cap_bytes = kDefaultCapBytes;
  // The largest heap of which a snapshot is taken. Zero takes none.
  std::uint64_t snapshot_limit_bytes = kDefaultSnapshotLimitBytes;
  PromiseMode promises = PromiseMode::kWaits;
  std::uint32_t record_wasm = 0;
};

// The captures that a host takes of itself count from here, and those asked of it from 1.
constexpr std::uint32_t kFirstSerialOfAHost = 1U << 30;

// Whether the program is stopped after a capture, and whether that can wait for a slow one.
enum class Stopping : std::uint32_t { kNo, kAfterwards, kAtOnce };

// Asks every traced process for its state. Each one's watcher sleeps on `serial`.
struct CaptureRequest {
  std::atomic<std::uint32_t> serial;
  std::atomic<std::uint32_t> stopping;  // A Stopping.
  std::atomic<std::uint32_t> begun;     // Watchers that took up the request,
  std::atomic<std::uint32_t> finished;  // and those of them that are done.
  std::atomic<std::uint64_t> snapshot_limit_bytes;
};

struct SpoolHeader {
  char magic[16];
  std::uint32_t version;
  std::uint32_t table_bytes;  // The event table follows the header, as text.
  std::uint64_t start_time;
  SpoolSettings settings;
  std::atomic<std::uint64_t> next_id;
  std::atomic<std::uint64_t> last_alive;  // A stuck program records nothing, yet time passes.
  std::atomic<std::uint64_t> dropped_events;
  std::atomic<std::uint32_t> block_count;
  std::atomic<std::uint32_t> sealed_count;
  std::atomic<std::uint32_t> eviction_hand;
  std::atomic<std::uint32_t> stop_errno;  // Why a process had to stop recording, or zero.
  CaptureRequest capture;
};
static_assert(sizeof(SpoolHeader) == 120);

enum class BlockUse : std::uint32_t {
  kNone,
  kTimeline,  // Still being filled.
  kSealed,    // A full timeline block, which may be evicted.
  kKept,
  kSlots,
};

struct Block {
  std::atomic<BlockUse> use;
  std::atomic<std::uint32_t> generation;  // Changes at eviction, for readers of a live spool.
  std::atomic<std::uint32_t> used_words;
  std::uint32_t record_count;
  std::uint32_t pid;
  std::uint32_t reserved[27];
  std::uint64_t words[(kBlockBytes - 128) / 8];
};
static_assert(sizeof(Block) == kBlockBytes);

// A record is a tag, a start time, an end time, its fields and, last, its text.
struct RecordTag {
  std::uint64_t event : 8;
  std::uint64_t field_count : 4;
  std::uint64_t text_bytes : 20;
  std::uint64_t tid : 32;
};
constexpr std::size_t kRecordHeadWords = 3;
constexpr std::size_t kMaxTextBytes = 4000;

constexpr std::size_t record_words(RecordTag tag) {
  return kRecordHeadWords + tag.field_count + (tag.text_bytes + 7) / 8;
}

// A record of a fixed size that is changed in place for as long as the thing it describes is open.
// Whatever is in a slot when a process dies was open at that moment.
struct Slot {
  static constexpr std::size_t kFields = 13;

  std::atomic<std::uint64_t> tag;  // Zero while the slot is free.
  std::uint64_t start;
  std::uint64_t owner;  // Of no meaning outside the process.
  std::uint64_t fields[kFields];

  std::uint64_t& operator[](std::size_t field) { return fields[field]; }
};
static_assert(sizeof(Slot) == 128);
constexpr std::size_t kSlotsPerBlock = sizeof(Block::words) / (sizeof(Slot));

}  // namespace borescope::record
