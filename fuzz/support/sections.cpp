#include "fuzz/support/sections.h"

#include <algorithm>

#include "core/wasm/encoder.h"

namespace borescope::fuzz {

using namespace wasm;

namespace {

constexpr std::size_t kHeaderSize = 8;

// ByteReader would stop at the first fault, and format a message for it.
std::uint32_t take_number(std::string_view& bytes) {
  std::uint32_t value = 0;
  for (int shift = 0; shift < 32 && !bytes.empty(); shift += 7) {
    const auto next = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= (next & 0x7fU) << shift;
    if (next < 0x80) break;
  }
  return value;
}

std::string take_sized(std::string_view& bytes) {
  const std::uint32_t size = take_number(bytes);
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(taken.size());
  return std::string(taken);
}

}  // namespace

Sections::Sections(std::string_view bytes) {
  bytes.remove_prefix(std::min(bytes.size(), kHeaderSize));
  list.reserve(rank(SectionId::kData));
  while (!bytes.empty()) {
    const auto id = static_cast<SectionId>(bytes.front());
    bytes.remove_prefix(1);
    list.push_back({id, take_sized(bytes)});
  }
}

std::string Sections::encode() const {
  Encoder module;
  module.header();
  for (const Section& section : list) module.section(section.id, section.payload);
  return module.take();
}

Sections::Section* Sections::find(SectionId id) {
  const auto found = std::ranges::find(list, id, &Section::id);
  return found == list.end() ? nullptr : &*found;
}

std::string& Sections::payload(SectionId id) {
  if (Section* section = find(id)) return section->payload;
  const auto later =
      std::ranges::find_if(list, [&](const Section& other) { return rank(other.id) > rank(id); });
  return list.insert(later, {id, std::string(1, '\0')})->payload;
}

void Sections::erase(SectionId id) {
  std::erase_if(list, [&](const Section& section) { return section.id == id; });
}

std::vector<std::string> split_bodies(std::string_view code_payload) {
  std::vector<std::string> bodies;
  take_number(code_payload);
  while (!code_payload.empty()) bodies.push_back(take_sized(code_payload));
  return bodies;
}

std::string join_bodies(const std::vector<std::string>& bodies) {
  Encoder payload;
  payload.unsigned_integer(bodies.size());
  for (const std::string& body : bodies) payload.sized(body);
  return payload.take();
}

void Entries::add_all(std::string_view payload) {
  count += take_number(payload);
  bytes += payload;
}

std::string Entries::encode() const {
  return Encoder().unsigned_integer(count).raw(bytes).take();
}

}  // namespace borescope::fuzz
