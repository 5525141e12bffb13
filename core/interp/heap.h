#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/interp/paged_memory.h"
#include "core/interp/value.h"
#include "core/wasm/type_registry.h"

namespace borescope::interp {

enum class ObjectKind : std::uint8_t { kFree, kStruct, kArray, kException };

struct ObjectHeader {
  std::uint64_t size;     // In bytes, with this header.
  std::uint64_t serial;   // Counts allocations from 1: the id that users see.
  std::uint32_t type_id;  // For an exception, that of its tag.
  std::uint32_t length;   // Of an array. For an exception, the address of its tag.
  ObjectKind kind;
};

struct FieldLayout {
  wasm::ValueType type;
  std::uint32_t offset = 0;  // From the end of the header.
  std::uint32_t size = 0;
};

// The fields of a struct, the element of an array, or the parameters of a tag's type.
struct Layout {
  std::vector<FieldLayout> fields;
  std::uint64_t size = 0;
  bool has_references = false;
  bool is_array = false;
};

// Structs, arrays and exceptions, with a mark-and-sweep collector. Objects never change address.
// All of its state is in one PagedMemory and it collects at the same steps in every run, so a
// restored heap hands out the same addresses again.
class Heap {
 public:
  explicit Heap(PageVault& vault);

  // Catches up with types that were added to the registry.
  void add_layouts(const wasm::TypeRegistry& registry, std::uint32_t type_count);
  const Layout& layout(std::uint32_t type_id) const { return layouts_[type_id]; }

  // Zeroed. Never collects. Empty when the heap is full.
  std::optional<Reference> allocate(ObjectKind kind, std::uint32_t type_id, std::uint32_t length);
  // Whether to collect before allocating that.
  bool is_collection_due(std::uint32_t type_id, std::uint32_t length) const;
  // `roots` may hold references of any kind.
  void collect(std::vector<Reference> roots);
  std::uint64_t collection_count() const;
  std::uint64_t size() const { return contents_.size(); }

  // False for a reference that has outlived its object, as one from another step may have.
  bool is_live(Reference object) const;

  // What these return lasts until the next allocation.
  const ObjectHeader& header(Reference object) const {
    return *reinterpret_cast<const ObjectHeader*>(contents_.data() + object.payload());
  }
  const std::uint8_t* bytes(Reference object, std::uint64_t offset) const {
    return contents_.data() + object.payload() + sizeof(ObjectHeader) + offset;
  }
  std::uint8_t* writable(Reference object, std::uint64_t offset, std::uint64_t size) {
    return contents_.writable(object.payload() + sizeof(ObjectHeader) + offset, size);
  }

  // Fields, elements or an exception's values. A packed one is zero-extended.
  std::uint32_t field_count(Reference object) const;
  Value get(Reference object, std::uint32_t index) const;
  void set(Reference object, std::uint32_t index, Slot value);

  PagedMemory& contents() { return contents_; }
  const PagedMemory& contents() const { return contents_; }

 private:
  struct Books;
  const Books& books() const;
  Books& writable_books();
  std::uint64_t size_of(std::uint32_t type_id, std::uint32_t length) const;
  // A field and its offset.
  std::pair<const FieldLayout&, std::uint64_t> locate(Reference object, std::uint32_t index) const;
  std::optional<std::uint64_t> take_free_block(std::uint64_t size);
  std::optional<std::uint64_t> take_new_block(std::uint64_t size);
  void add_free_block(Books& books, std::uint64_t address, std::uint64_t size);
  std::vector<bool> mark(std::vector<Reference> pending) const;
  void sweep(const std::vector<bool>& is_marked);

  PagedMemory contents_;
  std::vector<Layout> layouts_;
};

}  // namespace borescope::interp
