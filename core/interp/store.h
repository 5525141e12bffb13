#pragma once

#include <cstdint>
#include <expected>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/interp/externals.h"
#include "core/interp/heap.h"

namespace borescope::interp {

// The things of one kind in a store, by address. Going back in time hides the later ones rather
// than destroy them, so pointers to them stay good, and making them again finds them in place.
template <typename T>
class Arena {
 public:
  std::uint32_t size() const { return size_; }
  T& operator[](std::uint32_t address) const { return *items_[address]; }
  // Finds a hidden one too. Null if it was never made.
  T* find(std::uint32_t address) const {
    return address < items_.size() ? items_[address].get() : nullptr;
  }

 private:
  friend class Store;
  std::vector<std::unique_ptr<T>> items_;
  std::uint32_t size_ = 0;
};

struct InstantiationError {
  bool is_trap = false;  // Else the imports do not match.
  std::string message;
};

// Everything that running Wasm can change, apart from its call stack. For one thread at a time.
class Store {
 public:
  Store();
  Store(const Store&) = delete;
  ~Store();

  // Links, and fills globals, tables and memories. The caller calls the start function, if there
  // is one. `imports` are in the order of module->imports.
  std::expected<Instance*, InstantiationError> instantiate(
      std::shared_ptr<const wasm::Module> module, std::span<const External> imports);

  // Things of the host's. Types hold the ids that add_types returns: see wasm::canonical.
  // A memory or a table is null when it is over the limits.
  const std::vector<std::uint32_t>& add_types(const std::shared_ptr<const wasm::Module>& module);
  std::uint32_t add_function_type(std::vector<wasm::ValueType> params,
                                  std::vector<wasm::ValueType> results);
  Function* add_host_function(std::uint32_t type_id, std::uint64_t host_id, std::string name);
  Memory* add_memory(const wasm::Limits& limits);
  Table* add_table(wasm::ValueType type, const wasm::Limits& limits, Reference initial = {});
  Global* add_global(wasm::ValueType type, bool is_mutable, const Value& value);
  Tag* add_tag(std::uint32_t type_id);
  // Empty when the heap is full.
  std::optional<Reference> add_exception(const Tag& tag, std::span<const Value> values);

  // Something of the type that `import` asks for, at its least size and holding zero or null.
  // A function is named after the import. Empty when it is over the limits.
  std::optional<External> add_stand_in(const std::shared_ptr<const wasm::Module>& module,
                                       const wasm::Import& import, std::uint64_t host_id);

  // An object that the host holds from one Host::resume to a later one must be kept. Keeping is
  // part of the store's state; handles count from 0.
  std::uint64_t keep(Reference reference);
  Reference kept(std::uint64_t handle) const { return kept_.get(handle); }
  std::uint64_t kept_count() const { return kept_.size(); }

  const Arena<Instance>& instances() const { return instances_; }
  const Arena<Function>& functions() const { return functions_; }
  const Arena<Table>& tables() const { return tables_; }
  const Arena<Memory>& memories() const { return memories_; }
  const Arena<Global>& globals() const { return globals_; }
  const Arena<Tag>& tags() const { return tags_; }
  const wasm::TypeRegistry& types() const { return types_; }
  const wasm::DefinedType& type_of(const Function& function) const {
    return types_.definition(function.type_id);
  }
  Heap& heap() { return heap_; }
  const Heap& heap() const { return heap_; }

  // As ref.test. `type` holds the store's ids.
  bool has_type(Reference reference, wasm::ValueType type) const;

  // The first module to declare a type, for its names.
  struct TypeOrigin {
    const wasm::Module* module = nullptr;
    std::uint32_t index = 0;
  };
  TypeOrigin origin(std::uint32_t type_id) const { return origins_[type_id]; }

  bool is_dropped(std::uint64_t segment) const { return dropped_.data()[segment] != 0; }
  void drop(std::uint64_t segment) { *dropped_.writable(segment, 1) = 1; }
  void collect_garbage(std::vector<Reference> stack_roots);

  // A snapshot must not outlive its store. After restore(), whatever is added must be what was
  // added from that state before, in the same order.
  struct Snapshot {
    std::uint32_t instance_count = 0;
    std::uint32_t function_count = 0;
    std::uint32_t tag_count = 0;
    std::vector<Slot> globals;
    std::vector<PagedMemory::Snapshot> memories;
    std::vector<PagedMemory::Snapshot> tables;
    PagedMemory::Snapshot heap;
    PagedMemory::Snapshot kept;
    PagedMemory::Snapshot dropped;

    // Without its pages, which are in the vault.
    std::size_t own_bytes() const;
  };
  Snapshot snapshot();
  void restore(const Snapshot& snapshot);
  PageVault& vault() { return vault_; }
  // What the next snapshot would add to it.
  std::size_t dirty_bytes();

 private:
  friend class Instantiation;
  template <typename T>
  T& add(Arena<T>& arena);
  Instance& add_instance();
  Function& add_function();
  void note_types(std::span<const std::uint32_t> ids, const wasm::Module* module);

  PageVault vault_;
  wasm::TypeRegistry types_;
  std::vector<TypeOrigin> origins_;
  std::map<std::shared_ptr<const wasm::Module>, std::vector<std::uint32_t>> type_ids_;
  Arena<Instance> instances_;
  Arena<Function> functions_;
  Arena<Table> tables_;
  Arena<Memory> memories_;
  Arena<Global> globals_;
  Arena<Tag> tags_;
  Heap heap_;
  Table kept_;
  PagedMemory dropped_;  // A byte for each segment.
};

}  // namespace borescope::interp
