#include <fmt/format.h>

#include "core/interp/handlers.h"
#include "core/interp/run_limits.h"
#include "core/interp/store.h"

namespace borescope::interp {
namespace {

using wasm::Opcode;

bool fits(const wasm::Limits& given, std::uint64_t size, const wasm::Limits& wanted) {
  return given.is_64 == wanted.is_64 && given.is_shared == wanted.is_shared &&
         size >= wanted.minimum &&
         (!wanted.maximum || (given.maximum && *given.maximum <= *wanted.maximum));
}

u64 arithmetic(Opcode opcode, u64 left, u64 right) {
  switch (opcode) {
    case Opcode::kI32Add:
      return static_cast<u32>(left + right);
    case Opcode::kI32Sub:
      return static_cast<u32>(left - right);
    case Opcode::kI32Mul:
      return static_cast<u32>(left * right);
    case Opcode::kI64Add:
      return left + right;
    case Opcode::kI64Sub:
      return left - right;
    default:
      return left * right;
  }
}

}  // namespace

class Instantiation {
 public:
  Instantiation(Store& store, std::shared_ptr<const wasm::Module> module)
      : store_(store), module_(std::move(module)), type_ids_(store.add_types(module_)) {}

  std::expected<Instance*, InstantiationError> run(std::span<const External> imports) {
    if (auto mismatch = find_mismatch(imports)) {
      return std::unexpected(InstantiationError{false, std::move(*mismatch)});
    }
    instance_ = &store_.add_instance();
    instance_->module = module_;
    instance_->type_ids = type_ids_;
    instance_->heap = &store_.heap();
    for (const External& import : imports) add_import(import);
    add_functions_and_tags();
    if (add_memories() && add_globals() && add_tables() && add_segments() && fill_tables() &&
        fill_memories()) {
      return instance_;
    }
    return std::unexpected(InstantiationError{true, std::move(error_)});
  }

 private:
  wasm::ValueType canonical(wasm::ValueType type) const { return wasm::canonical(type, type_ids_); }

  bool matches(const wasm::Import& import, const External& given) const {
    if (given.index() != static_cast<std::size_t>(import.kind)) return false;
    if (const auto* function = std::get_if<Function*>(&given)) {
      const std::uint32_t wanted = type_ids_[module_->functions[import.index].type_index];
      return store_.types().is_subtype((*function)->type_id, wanted);
    }
    if (const auto* table = std::get_if<Table*>(&given)) {
      const wasm::Table& wanted = module_->tables[import.index];
      return (*table)->type == canonical(wanted.type) &&
             fits((*table)->limits, (*table)->size(), wanted.limits);
    }
    if (const auto* memory = std::get_if<Memory*>(&given)) {
      return fits((*memory)->limits, (*memory)->pages(), module_->memories[import.index].limits);
    }
    if (const auto* global = std::get_if<Global*>(&given)) {
      const wasm::Global& wanted = module_->globals[import.index];
      if ((*global)->is_mutable != wanted.is_mutable) return false;
      return (*global)->type == canonical(wanted.type) ||
             (!wanted.is_mutable &&
              store_.types().is_subtype((*global)->type, canonical(wanted.type)));
    }
    return std::get<Tag*>(given)->type_id == type_ids_[module_->tags[import.index].type_index];
  }

  std::optional<std::string> find_mismatch(std::span<const External> imports) const {
    if (imports.size() != module_->imports.size()) {
      return fmt::format("expected {} imports, found {}", module_->imports.size(), imports.size());
    }
    for (std::size_t index = 0; index < imports.size(); ++index) {
      const wasm::Import& import = module_->imports[index];
      if (!matches(import, imports[index])) {
        return fmt::format("incompatible import type for {}.{}", import.module, import.name);
      }
    }
    return std::nullopt;
  }

  void add_import(const External& import) {
    auto lists = std::tie(instance_->functions, instance_->tables, instance_->memories,
                          instance_->globals, instance_->tags);
    std::visit([&]<typename T>(T* item) { std::get<std::vector<T*>&>(lists).push_back(item); },
               import);
  }

  void add_functions_and_tags() {
    for (const wasm::Function& declared : module_->functions) {
      if (declared.is_imported) continue;
      Function& function = store_.add_function();
      function.type_id = type_ids_[declared.type_index];
      function.instance = instance_;
      function.index = instance_->functions.size();
      instance_->functions.push_back(&function);
    }
    for (const wasm::Tag& tag : module_->tags) {
      if (!tag.is_imported) instance_->tags.push_back(store_.add_tag(type_ids_[tag.type_index]));
    }
  }

  bool add_memories() {
    for (const wasm::Memory& declared : module_->memories) {
      if (declared.is_imported) continue;
      Memory* memory = store_.add_memory(declared.limits);
      if (memory == nullptr) {
        return fail(fmt::format("cannot make a memory of {} pages", declared.limits.minimum));
      }
      instance_->memories.push_back(memory);
    }
    return true;
  }

  bool add_globals() {
    for (const wasm::Global& global : module_->globals) {
      if (global.is_imported) continue;
      const std::optional<Slot> value = evaluate(global.initializer);
      if (!value) return false;
      instance_->globals.push_back(store_.add_global(canonical(global.type), global.is_mutable,
                                                     Value::of(global.type, *value)));
    }
    return true;
  }

  bool add_tables() {
    for (const wasm::Table& declared : module_->tables) {
      if (declared.is_imported) continue;
      const auto initial = declared.initializer.empty() ? Slot{} : evaluate(declared.initializer);
      if (!initial) return false;
      Table* table =
          store_.add_table(canonical(declared.type), declared.limits, Reference(initial->bits));
      if (table == nullptr) {
        return fail(fmt::format("cannot make a table of {} elements: the limit is {}",
                                declared.limits.minimum, kMaxTableSize));
      }
      instance_->tables.push_back(table);
    }
    return true;
  }

  bool add_segments() {
    instance_->first_segment = store_.dropped_.size();
    const std::size_t count = module_->elements.size() + module_->data.size();
    if (!store_.dropped_.grow_to(instance_->first_segment + count)) throw std::bad_alloc();
    // Its functions may be in an imported table even if a later segment fails.
    instance_->elements.resize(module_->elements.size());
    for (std::size_t index = 0; index < module_->elements.size(); ++index) {
      std::vector<Reference>& items = instance_->elements[index];
      for (const std::uint32_t function : module_->elements[index].functions) {
        items.push_back(instance_->functions[function]->reference());
      }
      for (const wasm::ConstantExpression expression : module_->elements[index].expressions) {
        const std::optional<Slot> item = evaluate(expression);
        if (!item) return false;
        items.emplace_back(item->bits);
      }
    }
    return true;
  }

  bool fill_tables() {
    for (std::size_t index = 0; index < module_->elements.size(); ++index) {
      const wasm::ElementSegment& segment = module_->elements[index];
      if (segment.mode == wasm::SegmentMode::kPassive) continue;
      if (segment.mode == wasm::SegmentMode::kActive) {
        const std::vector<Reference>& items = instance_->elements[index];
        Table& table = *instance_->tables[segment.table];
        const u64 first = evaluate(segment.offset).value_or(Slot{}).bits;
        if (!table.contains(first, items.size())) {
          return fail(
              fmt::format("{} by element segment {}", to_string(TrapCode::kTableBounds), index));
        }
        std::ranges::copy(items, table.writable(first, items.size()));
      }
      store_.drop(instance_->first_segment + index);
    }
    return true;
  }

  bool fill_memories() {
    for (std::size_t index = 0; index < module_->data.size(); ++index) {
      const wasm::DataSegment& segment = module_->data[index];
      if (segment.mode != wasm::SegmentMode::kActive) continue;
      const u64 address = evaluate(segment.offset).value_or(Slot{}).bits;
      if (!instance_->memories[segment.memory]->write(address, module_->view(segment.bytes))) {
        return fail(
            fmt::format("{} by data segment {}", to_string(TrapCode::kMemoryBounds), index));
      }
      store_.drop(instance_->first_segment + module_->elements.size() + index);
    }
    return true;
  }

  std::size_t operand_count(const wasm::Instruction& instruction) const {
    switch (instruction.opcode) {
      case Opcode::kStructNew:
        return module_->types[instruction.index].fields.size();
      case Opcode::kStructNewDefault:
        return 0;
      case Opcode::kArrayNew:
        return 2;
      case Opcode::kArrayNewFixed:
        return instruction.second_index;
      default:
        return 1;
    }
  }

  // Empty when the heap is full.
  std::optional<Slot> evaluate(wasm::ConstantExpression expression) {
    stack_.clear();
    wasm::InstructionReader reader(*module_, expression);
    while (const wasm::Instruction* instruction = reader.next()) {
      switch (instruction->opcode) {
        case Opcode::kI32Const:
        case Opcode::kI64Const:
        case Opcode::kF32Const:
        case Opcode::kF64Const:
          stack_.push_back({instruction->bits});
          break;
        case Opcode::kV128Const:
          stack_.push_back(std::bit_cast<Slot>(instruction->vector));
          break;
        case Opcode::kRefNull:
          stack_.emplace_back();
          break;
        case Opcode::kRefFunc:
          stack_.push_back({instance_->functions[instruction->index]->reference().bits()});
          break;
        case Opcode::kGlobalGet:
          stack_.push_back(instance_->globals[instruction->index]->slot);
          break;
        case Opcode::kAnyConvertExtern:
        case Opcode::kExternConvertAny:
        case Opcode::kEnd:
          break;
        default:
          if (!compute(*instruction)) return std::nullopt;
      }
    }
    return stack_.back();
  }

  bool compute(const wasm::Instruction& instruction) {
    if (info(instruction.opcode).prefix != wasm::kGcPrefix) {
      const u64 right = stack_.back().bits;
      stack_.pop_back();
      stack_.back().bits = arithmetic(instruction.opcode, stack_.back().bits, right);
      return true;
    }
    const std::size_t first = stack_.size() - operand_count(instruction);
    stack_.emplace_back();
    Context context{.store = &store_};
    const TrapCode code = execute_gc(context, *instance_, instruction, &stack_[first]);
    stack_.resize(first + 1);
    return code == TrapCode::kNone || fail(std::string(to_string(code)));
  }

  bool fail(std::string message) {
    error_ = std::move(message);
    return false;
  }

  Store& store_;
  std::shared_ptr<const wasm::Module> module_;
  const std::vector<std::uint32_t>& type_ids_;
  Instance* instance_ = nullptr;
  std::vector<Slot> stack_;
  std::string error_;
};

std::expected<Instance*, InstantiationError> Store::instantiate(
    std::shared_ptr<const wasm::Module> module, std::span<const External> imports) {
  return Instantiation(*this, std::move(module)).run(imports);
}

}  // namespace borescope::interp
