#include "core/recording/host_log.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <utility>

namespace borescope::recording {

std::optional<std::string> LogReader::check_header() const {
  if (log_.size() < kFirstRecord || !log_.starts_with(kLogMagic)) return "it is not a host log";
  const auto version = static_cast<std::uint8_t>(log_[kLogMagic.size()]);
  if (version >= 1 && version <= kLogVersion) return std::nullopt;
  return "it has format version " + std::to_string(version) + ", and this Borescope reads up to " +
         std::to_string(kLogVersion);
}

std::optional<Tag> LogReader::peek() const {
  if (position_ >= log_.size()) return std::nullopt;
  const auto tag = static_cast<Tag>(log_[position_]);
  return tag >= Tag::kCall && tag <= kLastTag ? std::optional(tag) : std::nullopt;
}

const Record* LogReader::next() {
  const std::optional<Tag> tag = peek();
  is_damaged_ = !tag && position_ < log_.size() && log_[position_] != 0;
  if (!tag) return nullptr;
  record_.tag = *tag;
  record_.items.clear();
  record_.ticks = 0;
  // Only the byte after a record shows that it is whole, so the writer keeps one to spare.
  for (std::size_t at = position_ + 1; at < log_.size();) {
    if (static_cast<Code>(log_[at]) < Code::kNull) {
      position_ = at;
      return &record_;
    }
    const bool is_time = static_cast<Code>(log_[at]) == Code::kTime;
    if (is_time ? !read_number(++at, record_.ticks)
                : !read_item(at, record_.items.emplace_back())) {
      break;
    }
  }
  return nullptr;
}

void LogReader::skip_imports() {
  const auto is_skipped = [](char byte) {
    return static_cast<Tag>(byte) >= Tag::kImport && static_cast<Tag>(byte) <= Tag::kMemoryChanged;
  };
  const char* const end = log_.data() + log_.size();
  const char* at = log_.data() + std::min(position_, log_.size());
  for (const char* const first = at; at < end;) {
    const auto code = static_cast<Code>(*at);
    if (code < Code::kNull || at == first) {
      position_ = at - log_.data();
      if (!is_skipped(*at++)) return;
    } else if (code >= Code::kFirstSmallNumber || code <= Code::kNew) {
      ++at;
    } else if (code == Code::kKnown || code == Code::kI31 || code == Code::kNumber) {
      for (++at; at < end && (*at++ & 0x80) != 0;) {
      }
    } else {
      std::size_t next = at - log_.data();
      if (Item item; !read_item(next, item)) return;
      at = log_.data() + next;
    }
  }
}

bool LogReader::read_number(std::size_t& at, std::uint64_t& number) {
  for (int shift = 0; at < log_.size(); shift += 7) {
    if (shift > 56) {
      is_damaged_ = true;
      break;
    }
    const auto byte = static_cast<std::uint8_t>(log_[at++]);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

bool LogReader::read_item(std::size_t& at, Item& item) {
  const auto take = [&](std::uint64_t size) {
    if (size > log_.size() - at) return false;
    item.bytes = log_.substr(at, size);
    at += size;
    return true;
  };
  item.code = static_cast<Code>(log_[at++]);
  if (item.code >= Code::kFirstSmallNumber) {
    item.number = std::to_underlying(item.code) - std::to_underlying(Code::kFirstSmallNumber);
    item.code = Code::kNumber;
    return true;
  }
  switch (item.code) {
    case Code::kNull:
    case Code::kPrimitive:
    case Code::kNew:
      return true;
    case Code::kKnown:
    case Code::kI31:
    case Code::kNumber:
      return read_number(at, item.number);
    case Code::kFunction:
      return read_number(at, item.number) && read_number(at, item.index);
    case Code::kBits32:
    case Code::kBits64:
      if (!take(item.code == Code::kBits32 ? 4 : 8)) return false;
      std::memcpy(&item.number, item.bytes.data(), item.bytes.size());
      return true;
    case Code::kBytes:
      return read_number(at, item.number) && take(item.number);
    default:
      is_damaged_ = true;
      return false;
  }
}

std::uint64_t hash_memory(std::span<const std::uint8_t> bytes, std::uint64_t address) {
  std::uint64_t hash = 0;
  // A sum of independent terms, so the multiplications overlap and a zero word adds nothing.
  const auto add = [&](std::uint64_t word, std::uint64_t at) {
    const std::uint64_t term = word * ((address + at + 8) * 0x9e3779b97f4a7c15 | 1);
    hash += (term ^ term >> 32) * 0xd6e8feb86659fd93;
  };
  const std::size_t whole = bytes.size() & ~std::size_t{7};
  std::uint64_t word = 0;
  for (std::size_t at = 0; at < whole; at += 8) {
    std::memcpy(&word, bytes.data() + at, 8);
    add(word, at);
  }
  word = 0;
  std::ranges::copy(bytes.subspan(whole), reinterpret_cast<std::uint8_t*>(&word));
  add(word, whole);
  return hash;
}

std::string module_attachment_name(std::string_view module_bytes) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(module_bytes.data());
  const std::uint64_t hash = hash_memory({data, module_bytes.size()}) + module_bytes.size();
  char digits[17];
  std::snprintf(digits, sizeof digits, "%016" PRIx64, hash);
  return std::string(kModulePrefix) + digits + ".wasm";
}

}  // namespace borescope::recording
