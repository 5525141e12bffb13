// The reader of spools, and the export of one as a trace.
//
// A spool is a megabyte of zeros with a few records in it, so an input is a list of instructions
// for making one: each either adds a record or damages a byte.

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <filesystem>

#include "core/record/events.h"
#include "core/record/spool_file.h"
#include "core/trace/export/spool.h"
#include "core/trace/export/spool_export.h"
#include "fuzz/support/trace_checks.h"

namespace borescope::fuzz {
namespace {

using record::Block;

constexpr std::uint8_t kInSlot = 0x40;
constexpr std::uint8_t kDamage = 0xff;
constexpr std::uint8_t kWholeWord = 0xff;

// The first block of a new spool, as the recorder writes it.
std::string make_header() {
  const std::string path =
      std::filesystem::temp_directory_path() / fmt::format("fuzz-{}.spool", getpid());
  const auto file = std::make_unique<record::SpoolFile>();
  if (!file->create(path.c_str(), {})) fail({"a spool could not be made"});
  std::filesystem::remove(path);
  file->header().start_time = 0;
  file->header().last_alive = 0;
  return {reinterpret_cast<const char*>(&file->header()), sizeof(Block)};
}

class SpoolMaker {
 public:
  explicit SpoolMaker(std::string_view input) : input_(input) {}

  std::string make() {
    static const std::string header = make_header();
    spool_ = header;
    spool_.resize(record::kSegmentBytes);
    block(1).use = record::BlockUse::kKept;
    block(2).use = record::BlockUse::kSlots;
    block(1).pid = block(2).pid = 1;
    while (!input_.empty()) {
      const std::uint8_t code = byte();
      code == kDamage ? note_damage() : add_record(code);
    }
    for (const auto& [offset, value] : damage_) spool_[offset] = value;
    return std::move(spool_);
  }

 private:
  Block& block(std::size_t index) { return reinterpret_cast<Block*>(spool_.data())[index]; }

  std::string_view take(std::size_t size) {
    const std::string_view taken = input_.substr(0, size);
    input_.remove_prefix(taken.size());
    return taken;
  }

  std::uint8_t byte() { return input_.empty() ? 0 : take(1).front(); }

  // Mostly small, so that ids meet.
  std::uint64_t word() {
    std::uint64_t value = byte();
    if (value != kWholeWord) return value < 0x80 ? value % 8 : value - 0x80;
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  void note_damage() {
    const std::size_t high = byte();
    const std::size_t offset = high % 3 * sizeof(Block) + (high / 3 % 16 << 8 | byte());
    damage_.emplace_back(offset, byte());
  }

  void add_record(std::uint8_t code) {
    static const std::vector<trace::RecordSet> sets =
        trace::parse_event_table(spool_.c_str() + sizeof(record::SpoolHeader));
    const std::size_t event = code % kInSlot % sets.size();
    std::vector<std::uint64_t> words = {0, word() * 1000};
    words.push_back(words[1] + word() * 1000);
    std::string text;
    for (const trace::FieldInfo& field : sets[event].fields) {
      if (field.type == trace::FieldInfo::Type::kText) {
        text = take(byte());
      } else if (field.type == trace::FieldInfo::Type::kList) {
        for (auto left = word() % 8; left > 0; --left) {
          const std::uint64_t item = word();
          text.append(reinterpret_cast<const char*>(&item), sizeof item);
        }
      } else {
        words.push_back(word());
      }
    }
    const record::RecordTag tag{event, words.size() - record::kRecordHeadWords, text.size(),
                                1U + code / 0x80U};
    words[0] = std::bit_cast<std::uint64_t>(tag);
    words.resize(record::record_words(tag));
    text.copy(reinterpret_cast<char*>(words.data() + record::kRecordHeadWords + tag.field_count),
              text.size());
    (code & kInSlot) != 0 ? add_slot(words) : append(words);
  }

  void add_slot(std::vector<std::uint64_t>& words) {
    constexpr std::size_t kSlotWords = sizeof(record::Slot) / 8;
    words.resize(kSlotWords);
    std::ranges::copy(words, block(2).words + slot_count_++ % record::kSlotsPerBlock * kSlotWords);
  }

  void append(const std::vector<std::uint64_t>& words) {
    Block& kept = block(1);
    if (kept.used_words + words.size() > std::size(kept.words)) return;
    std::ranges::copy(words, kept.words + kept.used_words);
    kept.used_words += words.size();
    ++kept.record_count;
  }

  std::string_view input_;
  std::string spool_;
  std::size_t slot_count_ = 0;
  std::vector<std::pair<std::size_t, char>> damage_;
};

void check(std::string_view input) {
  const std::string spool = SpoolMaker(input).make();
  announce(spool, "info FILE");
  const Result<std::string> json = trace::spool_to_json(as_file(spool));
  if (!json) return tally("refused");
  if (!nlohmann::json::accept(*json)) fail({"the exported trace is not JSON", *json});
  const Result<trace::Trace> trace = trace::load(as_file(*json));
  if (!trace) fail({"the exported trace cannot be read", trace.error().message});
  tally("exported");
  check_trace(*trace);
}

}  // namespace
}  // namespace borescope::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  borescope::fuzz::check(borescope::fuzz::as_text(data, size));
  return 0;
}
