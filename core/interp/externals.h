#pragma once

// What instances import and export. A Store makes and owns them, and they never move. An `address`
// numbers those of one kind in their store; types hold the ids of the store's registry.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/interp/paged_memory.h"
#include "core/interp/value.h"
#include "core/wasm/module.h"

namespace borescope::interp {

class Heap;
class OtherThreads;
struct Code;
struct Instance;
struct Op;

struct Memory {
  explicit Memory(PageVault& vault) : contents(vault) {}

  std::uint64_t pages() const { return contents.size() / wasm::kPageSize; }
  // False, with nothing changed, past the maximum.
  [[nodiscard]] bool grow(std::uint64_t added_pages);
  // False, with nothing changed, out of bounds.
  [[nodiscard]] bool write(std::uint64_t at, std::string_view bytes);
  std::optional<std::string_view> read(std::uint64_t at, std::uint64_t size) const;

  PagedMemory contents;
  std::uint32_t address = 0;
  wasm::Limits limits;
  // For a shared memory of a replay. Both are set before any code uses it, and the first stays so.
  bool is_raced = false;
  OtherThreads* others = nullptr;
};

struct Table {
  explicit Table(PageVault& vault) : contents(vault) {}

  std::uint64_t size() const { return contents.size() / sizeof(Reference); }
  bool contains(std::uint64_t first, std::uint64_t count) const {
    return count <= size() && first <= size() - count;
  }
  [[nodiscard]] bool grow(std::uint64_t added, Reference initial);
  // These three need indices that the table contains.
  Reference get(std::uint64_t index) const {
    return reinterpret_cast<const Reference*>(contents.data())[index];
  }
  void set(std::uint64_t index, Reference value) { *writable(index, 1) = value; }
  Reference* writable(std::uint64_t first, std::uint64_t count) {
    return reinterpret_cast<Reference*>(
        contents.writable(first * sizeof(Reference), count * sizeof(Reference)));
  }

  PagedMemory contents;
  std::uint32_t address = 0;
  wasm::ValueType type;
  wasm::Limits limits;
};

struct Global {
  Value get() const { return Value::of(type, slot); }
  void set(const Value& value) {
    slot = value.slot();
    has_watch_hit = is_watched;
  }

  Slot slot{};
  std::uint32_t address = 0;
  wasm::ValueType type;
  bool is_mutable = false;
  bool is_watched = false;
  bool has_watch_hit = false;
};

struct Tag {
  std::uint32_t address = 0;
  std::uint32_t type_id = 0;
};

struct Function {
  Function();
  ~Function();

  bool is_host() const { return instance == nullptr; }
  Reference reference() const { return Reference::function(address); }

  std::uint32_t address = 0;
  std::uint32_t type_id = 0;
  Instance* instance = nullptr;
  std::uint32_t index = 0;    // In the instance's module.
  std::uint64_t host_id = 0;  // The host's own number for one of its functions,
  std::string host_name;      // and the name to show.

  // The rest belongs to the interpreter, which lowers a function when it is first called.
  const Op* entry = nullptr;
  std::int64_t entry_cost = INT64_MAX;  // Until then, no call can afford to skip the slow path.
  std::uint64_t frame_bytes = 0;
  PagedMemory* memory = nullptr;
  std::unique_ptr<Code> code;
};

// The alternatives are in the order of wasm::ExternalKind.
using External = std::variant<Function*, Table*, Memory*, Global*, Tag*>;

struct Instance {
  External get(wasm::ExternalKind kind, std::uint32_t index) const;
  std::optional<External> find_export(std::string_view name) const;
  // With the type that the module declares.
  Value global_value(std::uint32_t index) const;

  std::uint32_t address = 0;
  std::shared_ptr<const wasm::Module> module;
  std::vector<std::uint32_t> type_ids;
  const Heap* heap = nullptr;  // Its store's.
  // By the module's indices.
  std::vector<Function*> functions;
  std::vector<Table*> tables;
  std::vector<Memory*> memories;
  std::vector<Global*> globals;
  std::vector<Tag*> tags;
  std::vector<std::vector<Reference>> elements;
  std::uint64_t first_segment = 0;  // In the store's list: the element segments, then the data.
};

}  // namespace borescope::interp
