#include "gui/stepper/model/value_nodes.h"

#include <ranges>

#include "gui/model/names.h"

namespace borescope::gui {
namespace {

using interp::Value;
using Home = replay::Home;

constexpr std::uint64_t kGroupSize = 100;

// Makes nodes for values, as the selected frame sees them.
class Reader {
 public:
  explicit Reader(const Stepper& stepper) : stepper_(&stepper), debugger_(stepper.debugger()) {}

  replay::Scope scope() const { return stepper_->scope(); }
  const interp::Thread& thread() const { return debugger_->thread(); }
  const ListedModule* module_of(const wasm::Module* module) const {
    const Modules& modules = stepper_->modules();
    const auto found =
        std::ranges::find(modules, module, [](const auto& listed) { return &listed->module(); });
    return found == modules.end() ? nullptr : found->get();
  }

  ValueNode node(const QString& name, const Value& value, const Home& home = {}) const {
    ValueNode node{.name = name,
                   .type = type_of(value),
                   .text = value_text(show_value(*debugger_, value), stepper_->format()),
                   .value = value,
                   .fingerprint = fmt::format("{} {}", value.bits, value.high),
                   .home = replay::to_datum(value, home).home()};
    if (value.type == wasm::kV128) node.children = [*this, value] { return lanes(value); };
    if (is_object(value) && heap().field_count(value.reference()) > 0) {
      node.children = [*this, object = value.reference()] { return fields(object); };
    }
    if (is_object(value) && heap().header(value.reference()).kind == interp::ObjectKind::kArray) {
      node.text += " [" + count_text(heap().field_count(value.reference())) + "]";
    }
    return node;
  }

 private:
  const interp::Heap& heap() const { return debugger_->store().heap(); }

  bool is_object(const Value& value) const {
    return value.type.is_reference() &&
           value.reference().kind() == interp::Reference::Kind::kObject &&
           heap().is_live(value.reference());
  }

  // A value's own type index may count in any module, so an object is asked what it is.
  QString type_of(const Value& value) const {
    if (is_object(value) &&
        heap().header(value.reference()).kind != interp::ObjectKind::kException) {
      const auto origin = debugger_->store().origin(heap().header(value.reference()).type_id);
      if (const ListedModule* module = module_of(origin.module)) {
        return module->type_name(wasm::ValueType::defined(origin.index, false));
      }
    }
    return value.type.has_type_index() ? "ref" : QString::fromStdString(to_string(value.type));
  }

  ValueNodes lanes(const Value& vector) const {
    ValueNodes nodes;
    for (const LaneShape& shape : kLaneShapes) {
      nodes.push_back({.name = shape.name, .text = lanes_text(vector, shape, stepper_->format())});
    }
    return nodes;
  }

  ValueNodes fields(interp::Reference object) const {
    const bool is_struct = heap().header(object).kind == interp::ObjectKind::kStruct;
    return grouped(0, heap().field_count(object), [*this, object, is_struct](std::uint64_t index) {
      return node(is_struct ? one_line(scope().reader().field_name(object, index))
                            : QString("[%1]").arg(index),
                  heap().get(object, index));
    });
  }

  const Stepper* stepper_;
  const replay::Debugger* debugger_;
};

// The step that pushed the value at `height` of a frame's stack, if the history still has it.
const StepRecord* pusher_of(const Snapshot& state, std::uint32_t frame, std::size_t height,
                            const Value& value) {
  // The results of a finished run are what its outermost frame left.
  const auto is_in_frame = [&](const StepRecord& record) {
    if (state.frames.empty()) return record.depth == 1;
    return state.frames[frame].call == replay::Activation{record.depth, record.frame_step};
  };
  for (const StepRecord& record : state.history | std::views::reverse) {
    if (record.step >= state.arrow_step || !is_in_frame(record) || record.untouched_size > height) {
      continue;
    }
    const std::size_t index = height - record.untouched_size;
    const bool is_it =
        index < record.pushed.size() && record.pushed[index].value.bits == value.bits;
    return is_it ? &record : nullptr;
  }
  return nullptr;
}

// What their references pointed to may be gone, so these do not unfold.
ValueNodes final_local_nodes(const Stepper& stepper) {
  const NamedValues& locals = stepper.snapshot()->final_locals;
  return grouped(0, locals.size(), [&](std::uint64_t index) {
    const auto& [name, shown] = locals[index];
    const wasm::ValueType type = shown.value.type;
    return ValueNode{
        .name = name,
        .type = type.has_type_index() ? "ref" : QString::fromStdString(to_string(type)),
        .text = value_text(shown, stepper.format()),
        .note = "at return"};
  });
}

}  // namespace

ValueNodes grouped(std::uint64_t first, std::uint64_t count, const NodeMaker& make) {
  std::uint64_t stride = 1;
  while (count / stride + (count % stride != 0) > kGroupSize) stride *= kGroupSize;
  ValueNodes nodes;
  for (std::uint64_t start = first; start < first + count; start += stride) {
    const std::uint64_t size = std::min(stride, first + count - start);
    if (size == 1) {
      nodes.push_back(make(start));
      continue;
    }
    nodes.push_back({.name = QString("[%1 … %2]").arg(start).arg(start + size - 1),
                     .children = [=] { return grouped(start, size, make); }});
  }
  return nodes;
}

ValueNodes stack_nodes(const Stepper& stepper) {
  const Reader reader(stepper);
  const Snapshot& state = *stepper.snapshot();
  const bool has_frame = stepper.frame_site() != nullptr;
  const auto stack = std::make_shared<std::vector<Value>>(
      has_frame ? reader.thread().stack(reader.scope().frame()) : reader.thread().results());
  const StepRecord* next = stepper.is_in_caller() ? nullptr : state.next();
  const std::size_t operand_count = next ? next->popped.size() : 0;

  const NodeMaker make = [=, &state, frame = stepper.frame()](std::uint64_t depth) {
    const std::size_t height = stack->size() - 1 - depth;
    ValueNode node = reader.node(
        QString::number(height), (*stack)[height],
        has_frame ? Home{Home::Kind::kStack, static_cast<std::uint32_t>(height)} : Home());
    const StepRecord* pusher = pusher_of(state, frame, height, *node.value);
    QStringList notes;
    if (pusher) node.pushed_at = pusher->step;
    if (!has_frame || (pusher && pusher == state.last())) {
      node.role = ValueNode::Role::kResult;
      notes.append(has_frame ? "pushed" : "result");
    }
    if (depth < operand_count) {
      node.role = ValueNode::Role::kOperand;
      notes.append(state.failure ? "operand" : "will pop");
    }
    if (pusher && pusher->is_engine_dependent) {
      node.role = ValueNode::Role::kEngineDependent;
      notes.prepend("may differ");
    }
    node.note = notes.join(", ");
    return node;
  };
  // The top stays in view, however deep the stack is.
  const std::uint64_t top = std::min<std::uint64_t>(stack->size(), kGroupSize);
  ValueNodes nodes = grouped(0, top, make);
  if (const std::uint64_t rest = stack->size() - top; rest > 0) {
    nodes.push_back({.name = count_text(rest) + " more", .key = "more", .children = [=] {
                       return grouped(top, rest, make);
                     }});
  }
  return nodes;
}

ValueNodes local_nodes(const Stepper& stepper) {
  const Site* site = stepper.frame_site();
  if (!site) return final_local_nodes(stepper);
  const Reader reader(stepper);
  const auto locals =
      std::make_shared<std::vector<Value>>(reader.thread().locals(reader.scope().frame()));
  const std::size_t param_count =
      site->module ? site->module->module().function_type(site->function).params.size()
                   : locals->size();
  return grouped(0, locals->size(), [=](std::uint64_t index) {
    ValueNode node =
        reader.node(one_line(reader.scope().code().local_name(index)), (*locals)[index],
                    {Home::Kind::kLocal, static_cast<std::uint32_t>(index)});
    node.key = QString::number(index);
    if (index < param_count) node.note = "param";
    return node;
  });
}

ValueNodes global_nodes(const Stepper& stepper) {
  const Reader reader(stepper);
  const interp::Instance* instance = reader.scope().instance();
  if (!instance) return {};
  const NodeMaker make = [=](std::uint64_t index) {
    const interp::Global& global = *instance->globals[index];
    ValueNode node =
        reader.node(one_line(reader.scope().code().global_name(index)),
                    instance->global_value(index), {Home::Kind::kGlobal, global.address});
    node.key = QString::number(global.address);
    if (!global.is_mutable) node.note = "constant";
    if (global.is_mutable) node.place = {interp::Place::Kind::kGlobal, global.address};
    return node;
  };
  ValueNodes nodes = global_variable_nodes(stepper);
  std::ranges::move(grouped(0, instance->globals.size(), make), std::back_inserter(nodes));
  return nodes;
}

ValueNodes table_nodes(const Stepper& stepper) {
  const Reader reader(stepper);
  const interp::Instance* instance = reader.scope().instance();
  if (!instance) return {};
  const ListedModule* module = reader.module_of(instance->module.get());
  return grouped(0, instance->tables.size(), [=](std::uint64_t index) {
    const interp::Table* table = instance->tables[index];
    const std::string_view name = module->names().find(wasm::NameKind::kTable, index);
    const NodeMaker element = [=](std::uint64_t at) {
      return reader.node(QString("[%1]").arg(at), Value::of(table->type, table->get(at)));
    };
    return ValueNode{.name = name.empty() ? QString("table[%1]").arg(index) : "$" + one_line(name),
                     .type = module->type_name(module->module().tables[index].type),
                     .text = counted_text(table->size(), "element"),
                     .key = QString::number(table->address),
                     .children = [=] { return grouped(0, table->size(), element); }};
  });
}

}  // namespace borescope::gui
