#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/base/error.h"
#include "core/record/spool_format.h"

namespace borescope::trace {

struct FieldInfo {
  enum class Type : std::uint8_t {
    kNumber,
    kId,
    kString,
    kData,
    kBool,
    kDuration,
    kTime,
    kReal,
    kChoice,
    kText,
    kList,
  };

  std::string name;
  Type type = Type::kNumber;
  std::vector<std::string> choices;
};

struct SpoolRecord {
  std::uint64_t start = 0;  // Nanoseconds since the recording began.
  std::uint64_t end = 0;
  std::span<const std::uint64_t> words;
  std::string_view text;
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  bool open = false;  // It was still in a slot, and has no end.

  // Zero for a field that was not written.
  std::uint64_t operator[](std::size_t field) const {
    return field < words.size() ? words[field] : 0;
  }
};

// One kind of record, as the spool's own table describes it, with every record of that kind.
struct RecordSet {
  static constexpr std::size_t kAbsent = SIZE_MAX;

  std::size_t field(std::string_view field_name) const;

  std::string name;
  std::string category;
  char shape = 'T';
  std::vector<FieldInfo> fields;
  std::vector<SpoolRecord> records;
};

std::vector<RecordSet> parse_event_table(std::string_view text);

// A copy of a spool, which processes may still be writing to.
class Spool {
 public:
  static Result<Spool> read(const std::string& path);
  // One with this release's table and no records, which begins now.
  static Spool blank();

  const std::vector<RecordSet>& sets() const { return sets_; }
  // Empty if this spool's table has no such name.
  const RecordSet& set(std::string_view name) const;

  // At most `limit` bytes of a string, up to the first piece that is missing.
  std::string string(std::uint64_t id, std::size_t limit = SIZE_MAX) const;
  std::uint64_t relative_time(std::uint64_t clock_reading) const;

  // For facts that are learnt from outside a process. They go to this copy, and not to the file.
  // The start of `record` is a reading of the clock. A set that the table lacks is ignored.
  void add(std::string_view set, SpoolRecord record, std::vector<std::uint64_t> words,
           std::string text = {});
  // The same for a slice or an instant that is over, whose end is a reading too.
  void add_finished(std::string_view set, SpoolRecord record, std::vector<std::uint64_t> words,
                    std::string text = {});
  std::uint64_t add_string(std::string text);
  std::uint64_t new_id() { return next_id_++; }

  std::uint64_t end_time = 0;  // The last sign of life.
  std::uint64_t dropped_events = 0;
  std::uint64_t damaged_blocks = 0;
  int stop_errno = 0;

 private:
  struct Piece {
    std::uint64_t offset;
    std::string_view bytes;
  };

  Result<> read_header(const record::Block& first, const std::string& path);
  void read_block(const record::Block& block);
  bool add_record(std::uint64_t tag_bits, const std::uint64_t* fields, std::size_t room_words,
                  SpoolRecord record);
  void index_strings();

  std::uint64_t start_time_ = 0;
  std::vector<std::unique_ptr<record::Block>> blocks_;
  std::uint64_t next_id_ = std::uint64_t{1} << 44;  // Beyond any that a probe gives out.
  std::vector<std::unique_ptr<std::pair<std::vector<std::uint64_t>, std::string>>> added_;
  std::vector<RecordSet> sets_;
  std::unordered_map<std::uint64_t, std::vector<Piece>> strings_;
};

}  // namespace borescope::trace
