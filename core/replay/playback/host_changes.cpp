#include "core/replay/playback/host_changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/recording/touched_pages.h"

namespace borescope::replay {
namespace {

using interp::External;
using interp::Reference;
using recording::Code;
using recording::Source;
using recording::Tag;
using wasm::ExternalKind;

class Linker {
 public:
  Linker(RecordCursor& record, const std::shared_ptr<const wasm::Module>& module,
         interp::Tag& js_tag)
      : record_(record),
        store_(record.store()),
        module_(*module),
        type_ids_(store_.add_types(module)),
        js_tag_(js_tag) {}

  std::vector<External> read_imports() {
    std::vector<External> imports;
    for (const wasm::Import& wanted : module_.imports) {
      imports.push_back(read_import(wanted));
      by_kind_[std::to_underlying(wanted.kind)].push_back(imports.back());
    }
    return imports;
  }

 private:
  External read_import(const wasm::Import& wanted) {
    if (wanted.kind == ExternalKind::kFunction) return read_function(wanted);
    const std::uint64_t source = record_.number();
    if (source == std::to_underlying(Source::kShared)) return read_shared(wanted.kind);
    if (source == std::to_underlying(Source::kJsTag)) return &js_tag_;
    if (source != std::to_underlying(Source::kHost)) reject("an import comes from nowhere");
    switch (wanted.kind) {
      case ExternalKind::kMemory:
        return made(store_.add_memory(read_limits(module_.memories[wanted.index].limits)));
      case ExternalKind::kTable:
        return read_table(module_.tables[wanted.index]);
      case ExternalKind::kGlobal: {
        const wasm::Global& global = module_.globals[wanted.index];
        const wasm::ValueType type = canonical(global.type, type_ids_);
        return store_.add_global(type, global.is_mutable, record_.value(type));
      }
      default:
        return store_.add_tag(type_ids_[module_.tags[wanted.index].type_index]);
    }
  }

  External read_function(const wasm::Import& wanted) {
    if (record_.take(Code::kPrimitive)) {
      return store_.add_host_function(type_ids_[module_.functions[wanted.index].type_index], 0,
                                      wanted.module + "." + wanted.name);
    }
    const Reference function = record_.value(wasm::kFuncRef.with_nullable(false)).reference();
    return &store_.functions()[function.payload()];
  }

  // The owner may be this very instance, if it imports one thing twice.
  External read_shared(ExternalKind kind) {
    const std::uint64_t number = record_.number();
    const std::uint64_t index = record_.number();
    if (number == store_.instances().size()) {
      const std::vector<External>& earlier = by_kind_[std::to_underlying(kind)];
      if (index < earlier.size()) return earlier[index];
    } else {
      const interp::Instance& owner = record_.instance(number);
      const std::size_t counts[] = {owner.functions.size(), owner.tables.size(),
                                    owner.memories.size(), owner.globals.size(), owner.tags.size()};
      if (index < counts[std::to_underlying(kind)]) return owner.get(kind, index);
    }
    reject("an index is not in its module");
  }

  wasm::Limits read_limits(const wasm::Limits& wanted) {
    wasm::Limits limits{.minimum = record_.number(), .is_64 = wanted.is_64};
    limits.is_shared = wanted.is_shared;
    if (!record_.take(Code::kNull)) limits.maximum = record_.number();
    if (limits.minimum > limits.maximum.value_or(UINT64_MAX)) reject("a size is over its maximum");
    return limits;
  }

  External read_table(const wasm::Table& wanted) {
    const wasm::ValueType type = canonical(wanted.type, type_ids_);
    if (!type.is_nullable()) reject("JavaScript cannot make a table that excludes null");
    interp::Table* table = made(store_.add_table(type, read_limits(wanted.limits)));
    for (std::uint64_t count = record_.number(); count > 0; --count) {
      const std::uint64_t index = record_.number();
      if (!table->contains(index, 1)) reject("an element lies outside its table");
      table->set(index, record_.value(type).reference());
    }
    return table;
  }

  template <typename T>
  static T* made(T* external) {
    if (external == nullptr) reject("a memory or a table is over the interpreter's limits");
    return external;
  }

  RecordCursor& record_;
  interp::Store& store_;
  const wasm::Module& module_;
  const std::vector<std::uint32_t>& type_ids_;
  interp::Tag& js_tag_;
  std::array<std::vector<External>, std::variant_size_v<External>> by_kind_;
};

// Bytes that did not change are not written, so that they trip no watchpoint.
void change_memory(RecordCursor& record) {
  interp::Memory& memory = record.memory();
  interp::PagedMemory& contents = memory.contents;
  const std::uint64_t address = record.number();
  const std::string_view changes = record.bytes();
  if (memory.is_raced) grow_to_hold(memory, address + changes.size());
  if (!contents.contains(address, changes.size())) {
    diverge(fmt::format("the host wrote at {:#x}, past the end of the replay's memory", address));
  }
  for (std::size_t from = changes.find_first_not_of('\0'); from != std::string_view::npos;) {
    const std::size_t to = std::min(changes.find('\0', from), changes.size());
    std::uint8_t* bytes = contents.writable(address + from, to - from);
    for (std::size_t at = from; at < to; ++at) *bytes++ ^= static_cast<std::uint8_t>(changes[at]);
    from = changes.find_first_not_of('\0', to);
  }
}

void copy_in_memory(RecordCursor& record) {
  interp::PagedMemory& contents = record.memory().contents;
  while (!record.at_end()) {
    const std::uint64_t to = record.number();
    const std::uint64_t from = record.number();
    const std::uint64_t size = record.number();
    if (!contents.contains(to, size) || !contents.contains(from, size)) {
      diverge("the host copied bytes past the end of the replay's memory");
    }
    for (std::uint64_t at = 0; at < size; ++at) {
      const std::uint8_t byte = contents.data()[from + at];
      if (byte != contents.data()[to + at]) *contents.writable(to + at, 1) = byte;
    }
  }
}

void use_element(Tag tag, RecordCursor& record) {
  interp::Table& table = record.table();
  const std::uint64_t index = record.number();
  if (!table.contains(index, 1)) {
    diverge(fmt::format("the host used element {}, past the end of the replay's table", index));
  }
  if (tag == Tag::kTableSet) {
    table.set(index, record.value(table.type).reference());
  } else {
    record.expect(interp::Value::of(table.type, table.get(index)), "table element", index);
  }
}

void fill_array(RecordCursor& record) {
  const auto any_array = wasm::ValueType::reference(wasm::HeapKind::kArray, false);
  const Reference array = record.value(any_array).reference();
  const std::uint64_t start = record.number();
  const std::string_view units = record.bytes();
  interp::Heap& heap = record.store().heap();
  const interp::ObjectHeader& header = heap.header(array);
  if (heap.layout(header.type_id).fields[0].type != wasm::kI16 || start > header.length ||
      units.size() > 2 * (header.length - start)) {
    diverge("a string does not fit the array that intoCharCodeArray wrote it to");
  }
  if (units.empty()) return;
  std::memcpy(heap.writable(array, 2 * start, units.size()), units.data(), units.size());
}

}  // namespace

void replay_instantiation(RecordCursor& record, const std::shared_ptr<const wasm::Module>& module,
                          interp::Tag& js_tag) {
  const std::vector<External> imports = Linker(record, module, js_tag).read_imports();
  const auto instance = record.store().instantiate(module, imports);
  if (!instance) diverge("a module cannot be instantiated: " + instance.error().message);
}

void grow_to_hold(interp::Memory& memory, std::uint64_t end) {
  if (end <= memory.contents.size()) return;
  std::ignore = memory.grow((end - memory.contents.size() - 1) / wasm::kPageSize + 1);
}

void replay_change(Tag tag, RecordCursor& record) {
  switch (tag) {
    case Tag::kMemoryChanged:
    case Tag::kRaced:
      return change_memory(record);
    case Tag::kMemoryCopied:
      return copy_in_memory(record);
    case Tag::kMemoryGrown: {
      interp::Memory& memory = record.memory();
      if (!memory.grow(record.number())) diverge("the host grew a memory, which the replay cannot");
      return;
    }
    case Tag::kTableGrown: {
      interp::Table& table = record.table();
      const std::uint64_t added = record.number();
      if (table.grow(added, record.value(table.type).reference())) return;
      diverge("the host grew a table, which the replay cannot");
    }
    case Tag::kTableSet:
    case Tag::kTableRead:
      return use_element(tag, record);
    case Tag::kGlobalSet: {
      interp::Global& global = record.global();
      if (!global.is_mutable) reject("the host sets an immutable global");
      return global.set(record.value(global.type));
    }
    case Tag::kGlobalRead: {
      const interp::Global& global = record.global();
      return record.expect(global.get(), "global", global.address);
    }
    case Tag::kArrayFilled:
      return fill_array(record);
    case Tag::kMemoryHash: {
      const interp::Memory& memory = record.memory();
      if (recording::hash_touched_pages(memory.contents.bytes()) == record.bits64()) return;
      diverge(fmt::format("memory {} has another hash than in the recording", memory.address));
    }
    default:
      reject("a record is out of place");
  }
}

}  // namespace borescope::replay
