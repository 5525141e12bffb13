#include "fuzz/structure/outline.h"

#include <algorithm>

#include "core/wasm/encoder.h"

namespace borescope::fuzz {

std::string encode_as(const Part& part, std::uint64_t value) {
  wasm::Encoder encoder;
  switch (part.kind) {
    case PartKind::kFlags:
    case PartKind::kLimitsFlags:
    case PartKind::kHeapType:
      return encoder.byte(value).take();
    case PartKind::kTypeReference:
    case PartKind::kConstant:
      return encoder.signed_integer(static_cast<std::int64_t>(value)).take();
    default:
      return encoder.unsigned_integer(value).take();
  }
}

std::vector<std::uint32_t> Outline::children(std::uint32_t part) const {
  std::vector<std::uint32_t> found;
  for (auto child = part + 1; child < parts_[part].next; child = parts_[child].next) {
    found.push_back(child);
  }
  return found;
}

void Outline::write(std::uint32_t index, std::span<const Edit>& edits, std::string& out) const {
  const Part& part = parts_[index];
  if (edits.empty() || edits.front().part >= part.next) {
    out += view(part);
    return;
  }
  if (edits.front().part == index) {
    out += edits.front().bytes;
    while (!edits.empty() && edits.front().part < part.next) edits = edits.subspan(1);
    return;
  }
  const bool writes_prefix = (part.kind == PartKind::kSized || part.kind == PartKind::kVector) &&
                             edits.front().part != index + 1;
  const std::size_t start = out.size();
  std::int64_t added = 0;
  for (auto child = index + (writes_prefix ? 2 : 1); child < part.next;
       child = parts_[child].next) {
    if (!edits.empty() && edits.front().part == child) added += edits.front().added_entries;
    write(child, edits, out);
  }
  if (!writes_prefix) return;
  const Part& prefix = parts_[index + 1];
  const std::uint64_t value =
      part.kind == PartKind::kSized ? out.size() - start : prefix.value + added;
  out.insert(start, value == prefix.value ? std::string(view(prefix)) : encode_as(prefix, value));
}

std::string Outline::rewrite(std::vector<Edit> edits) const {
  std::ranges::stable_sort(edits, {}, &Edit::part);
  std::span<const Edit> left = edits;
  std::string out;
  write(0, left, out);
  return out;
}

std::vector<Edit> Outline::removal(std::uint32_t part) const {
  std::vector<Edit> edits = {{part, "", -1}};
  Space space = Space::kNone;
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  bool is_uniform = true;
  for (auto inside = part; inside < parts_[part].next; ++inside) {
    const Part& entry = parts_[inside];
    if (entry.kind != PartKind::kEntry || entry.space == Space::kNone) continue;
    if (count++ == 0) std::tie(space, first) = std::pair(entry.space, entry.value);
    is_uniform = is_uniform && entry.space == space;
  }
  if (count == 0 || !is_uniform) return edits;
  for (std::uint32_t index = 0; index < parts_.size(); ++index) {
    const Part& other = parts_[index];
    if (other.space != space || other.value < first || index == part) continue;
    const bool is_removed = other.value < first + count;
    // A function has an entry in two sections.
    if (other.kind == PartKind::kEntry && is_removed) edits.push_back({index, "", -1});
    if (other.kind == PartKind::kIndex || other.kind == PartKind::kTypeReference) {
      edits.push_back({index, encode_as(other, is_removed ? 0 : other.value - count)});
    }
  }
  return edits;
}

}  // namespace borescope::fuzz
