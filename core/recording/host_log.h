#pragma once

// A host log is what the Wasm instances of one JavaScript realm got from outside, in order. It is
// kLogMagic, a version byte, and records: a tag, then items. Tags and item codes never collide, so
// a record ends where the next begins. The writer, probes/wasm/js/host_log.js, stores a record's
// tag last, over a zero, so whenever it is killed the log ends at its last complete record.
//
// An *owner* is two numbers: an instance, counted from 0 in this log, and an index in its module.
//
// An *access* says when a thread met the work of others. It is how many loads, copies, atomics and
// questions of size it has begun on shared memories, since the last record that had an access.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace borescope::recording {

constexpr std::string_view kLogMagic = "host log";
constexpr std::uint8_t kLogVersion = 2;  // Version 1 ends at Tag::kExit, and has no times.
constexpr std::uint64_t kNanosecondsPerTick = 100;

// The names of a trace's attachments begin with these.
constexpr std::string_view kLogPrefix = "host-log-";
constexpr std::string_view kModulePrefix = "module-";

// Begins each entry of a trace's `limits` that is about recording. Some are in no log.
constexpr std::string_view kLimitPrefix = "Wasm not recorded: ";

enum class Tag : std::uint8_t {
  // Crossings. After each that enters Wasm come the kMemoryChanged that Wasm found before it left.
  kCall = 1,        // The function's owner, arguments.
  kCallReturned,    // Results.
  kCallThrew,       // An exception: see ExceptionForm.
  kCallTrapped,     // V8's message.
  kImport,          // The owner of the host function, arguments.
  kImportReturned,  // As the three above.
  kImportThrew,
  kImportTrapped,
  kMemoryChanged,  // Owner, address, and the exclusive-or of the old bytes and the new.

  // What the host does between crossings.
  kInstance,     // Its id on the timeline, its module's attachment, and each import: see Source.
  kMemoryGrown,  // Owner, added pages.
  kTableGrown,   // Owner, added elements, their value.
  kTableSet,     // Owner, index, value.
  kTableRead,    // The same. Only for a value that the host has not seen before.
  kGlobalSet,    // Owner, value.
  kGlobalRead,   // As kTableRead.
  kArrayFilled,  // An array, a start, and UTF-16 code units: the work of intoCharCodeArray.

  // About the recording.
  kMemoryHash,  // Owner, and the hash_memory of all that Wasm has written or read.
  kSkipped,     // Why an instance runs untouched.
  kStopped,     // Perhaps what could not be recorded; last, why nothing more is.
  kExit,        // The realm is about to end. Its last handlers may still call Wasm.
  kNamed,       // A function's owner and its name, before the first call of it.

  // Between crossings. A memory's owner; then a target, a source and a size for each copy that the
  // host made within it. With no items, the same as the last that had any.
  kMemoryCopied,

  // While Wasm runs. A shared memory has these in place of kMemoryChanged and kMemoryGrown.
  kRaced,         // An access, and then as kMemoryChanged: what it found.
  kSynchronized,  // An access. For a wait, notify, size or grow, its result plus one.
  kSharedSize,    // Owner, pages. Only just before a call fails.

  // JSPI. Calls are counted from 0.
  kSuspended,  // A call, in the import that it called last.
  kResumed,    // A call, whose import is about to end, though others may have begun since.
};
constexpr Tag kLastTag = Tag::kResumed;

// Those that are written while Wasm runs.
constexpr bool is_within_wasm(Tag tag) {
  return tag == Tag::kMemoryChanged || (tag >= Tag::kRaced && tag <= Tag::kSharedSize);
}

// Where an import comes from. For a function, a reference stands in place of these: kPrimitive
// for one of the host's.
enum class Source : std::uint8_t {
  kShared,  // The owner that had it first.
  // The host made it. A memory: pages and a maximum or null. A table: the same, a count, and that
  // many pairs of an index and a value. A global: its value. A tag: nothing.
  kHost,
  kJsTag,
};

enum class ExceptionForm : std::uint8_t {
  kJavaScript,  // The value.
  kOpaque,      // A reference to a Wasm exception: one seen before, or one with a private tag.
  kTagged,      // The owner of its tag, then its values.
};

enum class Code : std::uint8_t {
  kNull = 32,
  kPrimitive,  // A string, say. Wasm cannot compare these, so they have no ids.
  kNew,        // An object or function that has not crossed before. It takes the next id, from 0.
  kKnown,      // An id, in LEB128.
  kFunction,   // An owner, in LEB128.
  kI31,        // Its 31 bits, in LEB128.
  kNumber,     // LEB128: an index, a size, or an i32 as unsigned.
  kBits32,     // An f32.
  kBits64,     // An i64, an f64 or a hash.
  kBytes,      // A length in LEB128, and the bytes.
  kTime,       // No item: the ticks since the last, in LEB128. The first is from the clock's 0.
  kFirstSmallNumber = 48,  // This code and those above stand for a kNumber from 0 up.
};

struct Item {
  Code code = Code::kNull;
  std::uint64_t number = 0;  // For kFunction, the instance.
  std::uint64_t index = 0;   // Only for kFunction.
  std::string_view bytes;
};

struct Record {
  Tag tag = Tag::kExit;
  std::vector<Item> items;
  std::uint64_t ticks = 0;  // Since the last record that had a time.
};

// Reads records from any position at which one begins. The log may be damaged.
class LogReader {
 public:
  static constexpr std::size_t kFirstRecord = kLogMagic.size() + 1;

  explicit LogReader(std::string_view log) : log_(log) {}

  // Why this is no log that we can read, or nothing.
  std::optional<std::string> check_header() const;

  std::size_t position() const { return position_; }
  void seek(std::size_t position) { position_ = position; }

  // The tag of the next record, which may yet prove incomplete.
  std::optional<Tag> peek() const;
  // Null at the end, or at damage. The next call overwrites the record.
  const Record* next();
  // Passes over the records from kImport to kMemoryChanged, which are most of a log and have no
  // time, several times as fast as next(). It may leave the last of them.
  void skip_imports();
  // After next() gave null: whether that was for a byte that no writer puts there.
  bool is_damaged() const { return is_damaged_; }

 private:
  bool read_item(std::size_t& at, Item& item);
  bool read_number(std::size_t& at, std::uint64_t& number);

  std::string_view log_;
  std::size_t position_ = kFirstRecord;
  Record record_;
  bool is_damaged_ = false;
};

// Zeros at the end make no difference. It guards against accidents, not against forgery.
// The hash of a whole is the sum of those of its parts, each at an `address` divisible by 8.
std::uint64_t hash_memory(std::span<const std::uint8_t> bytes, std::uint64_t address = 0);

// "module-0123456789abcdef.wasm"
std::string module_attachment_name(std::string_view module_bytes);

}  // namespace borescope::recording
