#include "core/trace/export/spool.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <ranges>

#include "core/record/clock.h"
#include "core/record/spool_file.h"

namespace borescope::trace {
namespace {

using record::Block;
using record::BlockUse;

constexpr std::size_t kBlockHeadBytes = sizeof(Block) - sizeof(Block::words);

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) parts.emplace_back(part);
  return parts;
}

FieldInfo parse_field(std::string_view text) {
  using enum FieldInfo::Type;
  static const std::map<std::string_view, FieldInfo::Type> kTypes = {
      {":id", kId},     {":str", kString}, {":bool", kBool}, {":ns", kDuration}, {":time", kTime},
      {":real", kReal}, {":text", kText},  {":list", kList}, {":data", kData}};
  FieldInfo field{.name = std::string(text.substr(0, text.find_first_of(":=")))};
  text.remove_prefix(field.name.size());
  if (text.starts_with('=')) {
    field.type = kChoice;
    for (const std::string_view choice : split(text.substr(1), '|')) {
      field.choices.emplace_back(choice);
    }
  } else if (const auto type = kTypes.find(text); type != kTypes.end()) {
    field.type = type->second;
  }
  return field;
}

// The head is read first and last: what it counted then was complete, and was not evicted since.
std::unique_ptr<Block> copy_block(int descriptor, std::uint64_t index) {
  auto block = std::make_unique_for_overwrite<Block>();
  const auto offset = static_cast<off_t>(index * sizeof(Block));
  const auto read_at = [&](void* into, std::size_t size, std::size_t position) {
    return pread(descriptor, into, size, offset + position) == static_cast<ssize_t>(size);
  };
  if (!read_at(block.get(), kBlockHeadBytes, 0)) return nullptr;
  std::uint32_t head_after[2] = {};
  if (!read_at(block->words, sizeof(Block::words), kBlockHeadBytes) ||
      !read_at(head_after, sizeof head_after, 0)) {
    return nullptr;
  }
  if (index != 0 && head_after[1] != block->generation) block->use = BlockUse::kNone;
  return block;
}

}  // namespace

std::vector<RecordSet> parse_event_table(std::string_view text) {
  std::vector<RecordSet> sets;
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> columns = split(line, '\t');
    if (columns.size() < 4 || columns[2].size() != 1) break;
    RecordSet& set = sets.emplace_back(std::string(columns[0]), std::string(columns[1]));
    if (std::string_view("XbiC").contains(columns[2][0])) set.shape = columns[2][0];
    for (const std::string_view field : split(columns[3], ' ') | std::views::take(16)) {
      set.fields.push_back(parse_field(field));
    }
  }
  return sets;
}

std::size_t RecordSet::field(std::string_view field_name) const {
  const auto found = std::ranges::find(fields, field_name, &FieldInfo::name);
  return found == fields.end() ? kAbsent : found - fields.begin();
}

Result<Spool> Spool::read(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  if (!file) return system_failure("cannot read " + path);
  const int descriptor = fileno(file.get());
  const std::unique_ptr<Block> first = copy_block(descriptor, 0);
  if (!first) return failure(path + " is a spool that breaks off inside its header");
  Spool spool;
  if (Result<> read = spool.read_header(*first, path); !read) return std::unexpected(read.error());

  constexpr std::uint64_t kMaxBlocks = record::kMaxSegments * record::kBlocksPerSegment;
  std::uint64_t index = 1;
  for (; index < kMaxBlocks; ++index) {
    std::unique_ptr<Block> block = copy_block(descriptor, index);
    if (!block) break;
    if (block->use == BlockUse::kNone) continue;
    spool.read_block(*block);
    spool.blocks_.push_back(std::move(block));
  }
  // The file grows by whole segments, so any other length means that a copy was cut short.
  if (index % record::kBlocksPerSegment != 0) ++spool.damaged_blocks;
  spool.index_strings();
  return spool;
}

Spool Spool::blank() {
  Spool spool;
  spool.sets_ = parse_event_table(record::event_table_text());
  spool.start_time_ = record::now();
  return spool;
}

void Spool::add(std::string_view set, SpoolRecord record, std::vector<std::uint64_t> words,
                std::string text) {
  const auto found = std::ranges::find(sets_, set, &RecordSet::name);
  if (found == sets_.end()) return;
  added_.emplace_back(new std::pair(std::move(words), std::move(text)));
  std::tie(record.words, record.text) = *added_.back();
  record.end = record.start = relative_time(record.start);
  record.open = found->shape != 'T';
  end_time = std::max(end_time, record.end);
  found->records.push_back(record);
}

void Spool::add_finished(std::string_view set, SpoolRecord record, std::vector<std::uint64_t> words,
                         std::string text) {
  const auto found = std::ranges::find(sets_, set, &RecordSet::name);
  if (found == sets_.end()) return;
  add(set, record, std::move(words), std::move(text));
  SpoolRecord& added = found->records.back();
  added.open = false;
  added.end = std::max(added.start, relative_time(record.end));
  end_time = std::max(end_time, added.end);
}

std::uint64_t Spool::add_string(std::string text) {
  if (text.empty()) return 0;
  added_.emplace_back(new std::pair(std::vector<std::uint64_t>(), std::move(text)));
  strings_[next_id_].push_back({0, added_.back()->second});
  return new_id();
}

Result<> Spool::read_header(const Block& first, const std::string& path) {
  const auto& header = reinterpret_cast<const record::SpoolHeader&>(first);
  if (std::memcmp(header.magic, record::kSpoolMagic, sizeof header.magic) != 0) {
    return failure(path + " is not a spool");
  }
  if (header.version > record::kSpoolVersion) {
    return failure(fmt::format("{} has spool version {}, and this Borescope reads up to {}", path,
                               header.version, record::kSpoolVersion));
  }
  if (header.table_bytes > sizeof(Block) - sizeof header) {
    return failure(path + " is a spool with a damaged header");
  }
  sets_ = parse_event_table({reinterpret_cast<const char*>(&header + 1), header.table_bytes});
  start_time_ = header.start_time;
  end_time = relative_time(header.last_alive);
  dropped_events = header.dropped_events;
  stop_errno = static_cast<int>(header.stop_errno.load());
  return {};
}

void Spool::read_block(const Block& block) {
  if (block.use == BlockUse::kSlots) {
    constexpr std::size_t kSlotWords = sizeof(record::Slot) / 8;
    for (std::size_t slot = 0; slot < record::kSlotsPerBlock; ++slot) {
      const std::uint64_t* words = block.words + slot * kSlotWords;
      if (words[0] == 0) continue;
      add_record(words[0], words + record::kRecordHeadWords, record::Slot::kFields,
                 {.start = words[1], .end = words[1], .pid = block.pid, .open = true});
    }
    return;
  }
  const std::size_t used = std::min<std::size_t>(block.used_words, std::size(block.words));
  for (std::size_t at = 0; at + record::kRecordHeadWords <= used;) {
    const std::uint64_t* words = block.words + at;
    if (!add_record(words[0], words + record::kRecordHeadWords,
                    used - at - record::kRecordHeadWords,
                    {.start = words[1], .end = words[2], .pid = block.pid})) {
      ++damaged_blocks;
      return;
    }
    at += record_words(std::bit_cast<record::RecordTag>(words[0]));
  }
}

bool Spool::add_record(std::uint64_t tag_bits, const std::uint64_t* fields, std::size_t room_words,
                       SpoolRecord record) {
  const auto tag = std::bit_cast<record::RecordTag>(tag_bits);
  if (tag.event == 0 || tag.event >= sets_.size() ||
      record_words(tag) - record::kRecordHeadWords > room_words) {
    return false;
  }
  record.start = relative_time(record.start);
  record.end = std::max(record.start, relative_time(record.end));
  record.words = {fields, tag.field_count};
  record.text = {reinterpret_cast<const char*>(fields + tag.field_count), tag.text_bytes};
  record.tid = tag.tid;
  end_time = std::max(end_time, record.end);
  sets_[tag.event].records.push_back(record);
  return true;
}

void Spool::index_strings() {
  const RecordSet& chunks = set("chunks");
  const std::size_t id = chunks.field("string");
  const std::size_t offset = chunks.field("offset");
  for (const SpoolRecord& chunk : chunks.records) {
    strings_[chunk[id]].push_back({chunk[offset], chunk.text});
  }
  for (auto& [_, pieces] : strings_) std::ranges::stable_sort(pieces, {}, &Piece::offset);
}

const RecordSet& Spool::set(std::string_view name) const {
  static const RecordSet kEmpty;
  const auto found = std::ranges::find(sets_, name, &RecordSet::name);
  return found == sets_.end() ? kEmpty : *found;
}

std::string Spool::string(std::uint64_t id, std::size_t limit) const {
  std::string text;
  const auto found = strings_.find(id);
  if (found == strings_.end()) return text;
  std::size_t total = 0;
  for (const Piece& piece : found->second) total += piece.bytes.size();
  text.reserve(std::min(total, limit));
  for (const Piece& piece : found->second) {
    if (piece.offset > text.size() || text.size() >= limit) break;
    text.replace(piece.offset, piece.bytes.size(), piece.bytes);
  }
  if (text.size() > limit) text.resize(limit);
  return text;
}

std::uint64_t Spool::relative_time(std::uint64_t clock_reading) const {
  constexpr std::uint64_t kLatest = std::uint64_t{1} << 62;  // Leaves room for sums.
  return clock_reading > start_time_ ? std::min(clock_reading - start_time_, kLatest) : 0;
}

}  // namespace borescope::trace
