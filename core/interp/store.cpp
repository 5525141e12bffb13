#include "core/interp/store.h"

#include <type_traits>

namespace borescope::interp {
namespace {

template <typename T>
std::vector<PagedMemory::Snapshot> snapshot_contents(const Arena<T>& arena) {
  std::vector<PagedMemory::Snapshot> snapshots;
  for (std::uint32_t address = 0; address < arena.size(); ++address) {
    snapshots.push_back(arena[address].contents.snapshot());
  }
  return snapshots;
}

// Those that the snapshots lack are emptied, ready to be made again.
template <typename T>
void restore_contents(const Arena<T>& arena, const std::vector<PagedMemory::Snapshot>& snapshots) {
  const PagedMemory::Snapshot empty;
  for (std::size_t address = 0; address < std::max<std::size_t>(arena.size(), snapshots.size());
       ++address) {
    arena[address].contents.restore(address < snapshots.size() ? snapshots[address] : empty);
  }
}

void add_elements(const Table& table, std::vector<Reference>& roots) {
  for (std::uint64_t index = 0; index < table.size(); ++index) {
    if (table.get(index).kind() == Reference::Kind::kObject) roots.push_back(table.get(index));
  }
}

}  // namespace

Store::Store() : heap_(vault_), kept_(vault_), dropped_(vault_) {}
Store::~Store() = default;

template <typename T>
T& Store::add(Arena<T>& arena) {
  if (arena.size_ == arena.items_.size()) {
    if constexpr (std::is_same_v<T, Memory> || std::is_same_v<T, Table>) {
      arena.items_.push_back(std::make_unique<T>(vault_));
    } else {
      arena.items_.push_back(std::make_unique<T>());
    }
  }
  T& added = arena[arena.size_];
  added.address = arena.size_++;
  return added;
}

Instance& Store::add_instance() {
  Instance& instance = add(instances_);
  instance = {.address = instance.address};
  return instance;
}

Function& Store::add_function() {
  Function& function = add(functions_);
  function.entry_cost = INT64_MAX;  // Breakpoints may have changed while it was hidden.
  return function;
}

void Store::note_types(std::span<const std::uint32_t> ids, const wasm::Module* module) {
  for (std::uint32_t index = 0; index < ids.size(); ++index) {
    if (ids[index] >= origins_.size()) origins_.resize(ids[index] + 1);
    if (origins_[ids[index]].module == nullptr) origins_[ids[index]] = {module, index};
  }
  heap_.add_layouts(types_, origins_.size());
}

const std::vector<std::uint32_t>& Store::add_types(
    const std::shared_ptr<const wasm::Module>& module) {
  const auto [entry, is_new] = type_ids_.try_emplace(module);
  if (is_new) {
    entry->second = types_.add(module->types);
    note_types(entry->second, module.get());
  }
  return entry->second;
}

std::uint32_t Store::add_function_type(std::vector<wasm::ValueType> params,
                                       std::vector<wasm::ValueType> results) {
  // As the next type of a module whose indices are the store's ids.
  std::vector<std::uint32_t> ids;
  const auto cover = [&](wasm::ValueType type) {
    while (type.has_type_index() && ids.size() <= type.type_index()) ids.push_back(ids.size());
  };
  std::ranges::for_each(params, cover);
  std::ranges::for_each(results, cover);
  std::vector<wasm::DefinedType> types(ids.size());
  types.push_back({.group_start = static_cast<std::uint32_t>(ids.size()),
                   .params = std::move(params),
                   .results = std::move(results)});
  types_.add_group(types, ids);
  note_types({&ids.back(), 1}, nullptr);
  return ids.back();
}

Function* Store::add_host_function(std::uint32_t type_id, std::uint64_t host_id, std::string name) {
  Function& function = add_function();
  function.type_id = type_id;
  function.host_id = host_id;
  function.host_name = std::move(name);
  return &function;
}

Memory* Store::add_memory(const wasm::Limits& limits) {
  Memory& memory = add(memories_);
  memory.limits = limits;
  return memory.grow(limits.minimum) ? &memory : nullptr;
}

Table* Store::add_table(wasm::ValueType type, const wasm::Limits& limits, Reference initial) {
  Table& table = add(tables_);
  table.type = type;
  table.limits = limits;
  return table.grow(limits.minimum, initial) ? &table : nullptr;
}

Global* Store::add_global(wasm::ValueType type, bool is_mutable, const Value& value) {
  Global& global = add(globals_);
  global.type = type;
  global.is_mutable = is_mutable;
  global.set(value);
  return &global;
}

Tag* Store::add_tag(std::uint32_t type_id) {
  Tag& tag = add(tags_);
  tag.type_id = type_id;
  return &tag;
}

std::optional<Reference> Store::add_exception(const Tag& tag, std::span<const Value> values) {
  const auto exception = heap_.allocate(ObjectKind::kException, tag.type_id, tag.address);
  if (!exception) return std::nullopt;
  const std::size_t count = std::min<std::size_t>(values.size(), heap_.field_count(*exception));
  for (std::uint32_t index = 0; index < count; ++index) {
    heap_.set(*exception, index, values[index].slot());
  }
  return exception;
}

std::optional<External> Store::add_stand_in(const std::shared_ptr<const wasm::Module>& module,
                                            const wasm::Import& import, std::uint64_t host_id) {
  const std::vector<std::uint32_t>& ids = add_types(module);
  const auto unless_null = [](auto* made) {
    return made != nullptr ? std::optional<External>(made) : std::nullopt;
  };
  switch (import.kind) {
    case wasm::ExternalKind::kFunction:
      return add_host_function(ids[module->functions[import.index].type_index], host_id,
                               import.module + "." + import.name);
    case wasm::ExternalKind::kTable: {
      const wasm::Table& table = module->tables[import.index];
      return unless_null(add_table(canonical(table.type, ids), table.limits));
    }
    case wasm::ExternalKind::kMemory:
      return unless_null(add_memory(module->memories[import.index].limits));
    case wasm::ExternalKind::kGlobal: {
      const wasm::Global& global = module->globals[import.index];
      return add_global(canonical(global.type, ids), global.is_mutable, {});
    }
    case wasm::ExternalKind::kTag:
      break;
  }
  return add_tag(ids[module->tags[import.index].type_index]);
}

std::uint64_t Store::keep(Reference reference) {
  const std::uint64_t handle = kept_.size();
  if (!kept_.contents.grow_to((handle + 1) * sizeof(Reference))) throw std::bad_alloc();
  kept_.set(handle, reference);
  return handle;
}

bool Store::has_type(Reference reference, wasm::ValueType type) const {
  if (reference.is_null()) return type.is_nullable();
  const Reference::Kind kind = reference.kind();
  const ObjectKind object =
      kind == Reference::Kind::kObject ? heap_.header(reference).kind : ObjectKind::kFree;
  const bool is_aggregate = object == ObjectKind::kStruct || object == ObjectKind::kArray;
  switch (type.heap()) {
    case wasm::HeapKind::kAny:
    case wasm::HeapKind::kExtern:
    case wasm::HeapKind::kExn:
      return true;
    case wasm::HeapKind::kFunc:
      return kind == Reference::Kind::kFunction;
    case wasm::HeapKind::kEq:
      return is_aggregate || kind == Reference::Kind::kI31;
    case wasm::HeapKind::kI31:
      return kind == Reference::Kind::kI31;
    case wasm::HeapKind::kStruct:
      return object == ObjectKind::kStruct;
    case wasm::HeapKind::kArray:
      return object == ObjectKind::kArray;
    case wasm::HeapKind::kDefined:
      if (kind == Reference::Kind::kFunction) {
        return types_.is_subtype(functions_[reference.payload()].type_id, type.type_index());
      }
      return is_aggregate && types_.is_subtype(heap_.header(reference).type_id, type.type_index());
    default:
      return false;
  }
}

void Store::collect_garbage(std::vector<Reference> stack_roots) {
  std::vector<Reference> roots = std::move(stack_roots);
  add_elements(kept_, roots);
  for (std::uint32_t address = 0; address < tables_.size(); ++address) {
    add_elements(tables_[address], roots);
  }
  for (std::uint32_t address = 0; address < globals_.size(); ++address) {
    if (globals_[address].type.is_reference()) roots.emplace_back(globals_[address].slot.bits);
  }
  for (std::uint32_t address = 0; address < instances_.size(); ++address) {
    const Instance& instance = instances_[address];
    for (std::size_t segment = 0; segment < instance.elements.size(); ++segment) {
      if (!is_dropped(instance.first_segment + segment)) {
        roots.insert(roots.end(), instance.elements[segment].begin(),
                     instance.elements[segment].end());
      }
    }
  }
  heap_.collect(std::move(roots));
}

std::size_t Store::Snapshot::own_bytes() const {
  std::size_t bytes = sizeof(*this) + globals.size() * sizeof(Slot) + heap.index_bytes() +
                      kept.index_bytes() + dropped.index_bytes();
  for (const auto* group : {&memories, &tables}) {
    for (const PagedMemory::Snapshot& one : *group) bytes += sizeof(one) + one.index_bytes();
  }
  return bytes;
}

Store::Snapshot Store::snapshot() {
  Snapshot snapshot{.instance_count = instances_.size(),
                    .function_count = functions_.size(),
                    .tag_count = tags_.size(),
                    .memories = snapshot_contents(memories_),
                    .tables = snapshot_contents(tables_),
                    .heap = heap_.contents().snapshot(),
                    .kept = kept_.contents.snapshot(),
                    .dropped = dropped_.snapshot()};
  snapshot.globals.reserve(globals_.size());
  for (std::uint32_t address = 0; address < globals_.size(); ++address) {
    snapshot.globals.push_back(globals_[address].slot);
  }
  return snapshot;
}

void Store::restore(const Snapshot& snapshot) {
  restore_contents(memories_, snapshot.memories);
  restore_contents(tables_, snapshot.tables);
  heap_.contents().restore(snapshot.heap);
  kept_.contents.restore(snapshot.kept);
  dropped_.restore(snapshot.dropped);
  instances_.size_ = snapshot.instance_count;
  functions_.size_ = snapshot.function_count;
  tags_.size_ = snapshot.tag_count;
  memories_.size_ = snapshot.memories.size();
  tables_.size_ = snapshot.tables.size();
  globals_.size_ = snapshot.globals.size();
  for (std::uint32_t address = 0; address < globals_.size(); ++address) {
    globals_[address].slot = snapshot.globals[address];
    globals_[address].has_watch_hit = false;
  }
}

std::size_t Store::dirty_bytes() {
  std::size_t bytes =
      heap_.contents().dirty_bytes() + kept_.contents.dirty_bytes() + dropped_.dirty_bytes();
  for (std::uint32_t address = 0; address < memories_.size(); ++address) {
    bytes += memories_[address].contents.dirty_bytes();
  }
  for (std::uint32_t address = 0; address < tables_.size(); ++address) {
    bytes += tables_[address].contents.dirty_bytes();
  }
  return bytes;
}

}  // namespace borescope::interp
