#include "core/interp/heap.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "core/interp/run_limits.h"

namespace borescope::interp {
namespace {

// Every block is a multiple of this, so what is left of a free one has room for a header.
constexpr std::uint64_t kGranule = sizeof(ObjectHeader);
constexpr std::uint64_t kFirstBlock = 2048;
constexpr std::uint64_t kLeastBytesBetweenCollections = 4 << 20;
constexpr std::uint64_t kLargeObject = 1 << 20;

// Free blocks are listed by size: eight classes for each power of two.
constexpr std::size_t kSizeClassCount = 224;

std::size_t size_class(std::uint64_t size) {
  const std::uint64_t granules = size / kGranule;
  const int shift = std::max<int>(std::bit_width(granules), 4) - 4;
  return 8 * shift + (granules >> shift);
}

std::uint32_t size_of_field(wasm::ValueType type) {
  switch (type.kind()) {
    case wasm::ValueKind::kI8:
      return 1;
    case wasm::ValueKind::kI16:
      return 2;
    case wasm::ValueKind::kI32:
    case wasm::ValueKind::kF32:
      return 4;
    case wasm::ValueKind::kV128:
      return 16;
    default:
      return 8;
  }
}

void add_field(Layout& layout, wasm::ValueType type) {
  const std::uint32_t size = size_of_field(type);
  const auto offset = static_cast<std::uint32_t>((layout.size + size - 1) / size * size);
  layout.fields.push_back({type, offset, size});
  layout.size = offset + size;
  layout.has_references |= type.is_reference();
}

}  // namespace

// At the start of the contents. A free block's header holds the address of the next as its serial.
struct Heap::Books {
  // The first class from `list` on that has a block, or a number past the last.
  std::size_t next_list(std::size_t list) const {
    for (; list < kSizeClassCount; list = (list / 64 + 1) * 64) {
      if (const std::uint64_t bits = has_blocks[list / 64] >> list % 64) {
        return list + std::countr_zero(bits);
      }
    }
    return list;
  }

  std::uint64_t end = kFirstBlock;
  std::uint64_t last_serial = 0;
  std::uint64_t live_bytes = 0;  // After the last collection.
  std::uint64_t new_bytes = 0;   // Since then.
  std::uint64_t collection_count = 0;
  std::array<std::uint64_t, (kSizeClassCount + 63) / 64> has_blocks{};  // A bit for each class.
  std::array<std::uint64_t, kSizeClassCount> first_blocks{};
};

Heap::Heap(PageVault& vault) : contents_(vault) {
  static_assert(sizeof(Books) <= kFirstBlock);
}

const Heap::Books& Heap::books() const {
  static constexpr Books kUnused;
  return contents_.size() == 0 ? kUnused : *reinterpret_cast<const Books*>(contents_.data());
}

Heap::Books& Heap::writable_books() {
  return *reinterpret_cast<Books*>(contents_.writable(0, sizeof(Books)));
}

void Heap::add_layouts(const wasm::TypeRegistry& registry, std::uint32_t type_count) {
  while (layouts_.size() < type_count) {
    const wasm::DefinedType& type = registry.definition(layouts_.size());
    Layout& layout = layouts_.emplace_back();
    layout.is_array = type.form == wasm::TypeForm::kArray;
    for (const wasm::FieldType& field : type.fields) add_field(layout, field.type);
    for (const wasm::ValueType param : type.params) add_field(layout, param);
  }
}

std::uint64_t Heap::size_of(std::uint32_t type_id, std::uint32_t length) const {
  const Layout& layout = layouts_[type_id];
  const std::uint64_t body = layout.is_array ? layout.size * length : layout.size;
  return sizeof(ObjectHeader) + (body + kGranule - 1) / kGranule * kGranule;
}

void Heap::add_free_block(Books& books, std::uint64_t address, std::uint64_t size) {
  const std::size_t list = size_class(size);
  const std::uint64_t next = std::exchange(books.first_blocks[list], address);
  books.has_blocks[list / 64] |= std::uint64_t{1} << list % 64;
  const ObjectHeader& old = header(Reference::object(address));
  // A page that stays clean costs a checkpoint nothing.
  if (old.kind == ObjectKind::kFree && old.size == size && old.serial == next) return;
  *reinterpret_cast<ObjectHeader*>(contents_.writable(address, sizeof(ObjectHeader))) = {
      .size = size, .serial = next, .kind = ObjectKind::kFree};
}

// From the smallest class whose first block is large enough.
std::optional<std::uint64_t> Heap::take_free_block(std::uint64_t size) {
  Books& books = writable_books();
  for (std::size_t list = books.next_list(size_class(size)); list < kSizeClassCount;
       list = books.next_list(list + 1)) {
    const std::uint64_t address = books.first_blocks[list];
    const ObjectHeader block = header(Reference::object(address));
    if (block.size < size) continue;
    books.first_blocks[list] = block.serial;
    if (block.serial == 0) books.has_blocks[list / 64] &= ~(std::uint64_t{1} << list % 64);
    if (block.size > size) add_free_block(books, address + size, block.size - size);
    return address;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> Heap::take_new_block(std::uint64_t size) {
  const std::uint64_t address = books().end;
  const std::uint64_t end = address + size;
  if (end > kMaxHeapBytes) return std::nullopt;
  if (end > contents_.size() && !contents_.grow_to(end + end / 2)) return std::nullopt;
  writable_books().end = end;
  return address;
}

std::optional<Reference> Heap::allocate(ObjectKind kind, std::uint32_t type_id,
                                        std::uint32_t length) {
  if (contents_.size() == 0) {
    if (!contents_.grow_to(PagedMemory::kPageSize)) return std::nullopt;
    writable_books() = {};
  }
  const std::uint64_t size = size_of(type_id, length);
  std::optional<std::uint64_t> address = take_free_block(size);
  if (address) {
    std::memset(contents_.writable(*address, size), 0, size);
  } else if (address = take_new_block(size); !address) {
    return std::nullopt;
  }
  Books& books = writable_books();
  books.new_bytes += size;
  *reinterpret_cast<ObjectHeader*>(contents_.writable(*address, sizeof(ObjectHeader))) = {
      size, ++books.last_serial, type_id, length, kind};
  return Reference::object(*address);
}

bool Heap::is_collection_due(std::uint32_t type_id, std::uint32_t length) const {
  const Books& now = books();
  if (now.new_bytes == 0) return false;
  const std::uint64_t size = size_of(type_id, length);
  return now.new_bytes + size > std::max(kLeastBytesBetweenCollections, now.live_bytes) ||
         (size >= kLargeObject && now.end + size > kMaxHeapBytes);
}

std::uint64_t Heap::collection_count() const {
  return books().collection_count;
}

bool Heap::is_live(Reference object) const {
  const std::uint64_t address = object.payload();
  const std::uint64_t end = books().end;
  if (address < kFirstBlock || address >= end || address % kGranule != 0) return false;
  const ObjectHeader& found = header(object);
  return found.kind != ObjectKind::kFree && found.kind <= ObjectKind::kException &&
         found.type_id < layouts_.size() && found.size == size_of(found.type_id, found.length) &&
         found.size <= end - address &&
         layouts_[found.type_id].is_array == (found.kind == ObjectKind::kArray);
}

std::vector<bool> Heap::mark(std::vector<Reference> pending) const {
  std::vector<bool> is_marked(books().end / kGranule);
  while (!pending.empty()) {
    const Reference object = pending.back();
    pending.pop_back();
    if (object.kind() != Reference::Kind::kObject || is_marked[object.payload() / kGranule]) {
      continue;
    }
    is_marked[object.payload() / kGranule] = true;
    if (!layouts_[header(object).type_id].has_references) continue;
    for (std::uint32_t index = 0, count = field_count(object); index < count; ++index) {
      const Value field = get(object, index);
      if (field.type.is_reference() && field.reference().kind() == Reference::Kind::kObject) {
        pending.push_back(field.reference());
      }
    }
  }
  return is_marked;
}

void Heap::sweep(const std::vector<bool>& is_marked) {
  Books& books = writable_books();
  books.live_bytes = books.new_bytes = 0;
  books.has_blocks = {};
  books.first_blocks = {};
  std::uint64_t free_start = kFirstBlock;
  const auto free_up_to = [&](std::uint64_t end) {
    if (end != free_start) add_free_block(books, free_start, end - free_start);
  };
  for (std::uint64_t address = kFirstBlock; address < books.end;) {
    const std::uint64_t size = header(Reference::object(address)).size;
    if (is_marked[address / kGranule]) {
      free_up_to(address);
      free_start = address + size;
      books.live_bytes += size;
    }
    address += size;
  }
  free_up_to(books.end);
}

void Heap::collect(std::vector<Reference> roots) {
  if (contents_.size() == 0) return;
  sweep(mark(std::move(roots)));
  ++writable_books().collection_count;
}

std::uint32_t Heap::field_count(Reference object) const {
  const ObjectHeader& found = header(object);
  return found.kind == ObjectKind::kArray ? found.length : layouts_[found.type_id].fields.size();
}

Value Heap::get(Reference object, std::uint32_t index) const {
  const auto [field, offset] = locate(object, index);
  Slot slot{};
  std::memcpy(&slot, bytes(object, offset), field.size);
  return Value::of(field.type.unpacked(), slot);
}

void Heap::set(Reference object, std::uint32_t index, Slot value) {
  const auto [field, offset] = locate(object, index);
  std::memcpy(writable(object, offset, field.size), &value, field.size);
}

std::pair<const FieldLayout&, std::uint64_t> Heap::locate(Reference object,
                                                          std::uint32_t index) const {
  const Layout& layout = layouts_[header(object).type_id];
  if (layout.is_array) return {layout.fields[0], layout.size * index};
  return {layout.fields[index], layout.fields[index].offset};
}

}  // namespace borescope::interp
