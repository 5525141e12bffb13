#include "core/replay/standalone/module_host.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/interp/value_text.h"

namespace borescope::replay {
namespace {

using interp::HostAction;
using interp::HostEvent;

constexpr std::uint64_t kUnanswered = UINT64_MAX;
constexpr std::size_t kMostNamesListed = 8;

std::optional<std::uint32_t> exported_function(const wasm::Module& module, std::string_view name) {
  const wasm::Export* found = module.find_export(name);
  if (found == nullptr || found->kind != wasm::ExternalKind::kFunction) return std::nullopt;
  return found->index;
}

std::string listed(std::vector<std::string> names) {
  if (names.size() > kMostNamesListed) {
    names[kMostNamesListed] = fmt::format("and {} more", names.size() - kMostNamesListed);
    names.resize(kMostNamesListed + 1);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

Result<std::uint32_t> choose_function(const ModuleSymbols& symbols, const std::string& wanted) {
  const wasm::Module& module = *symbols.module;
  if (wanted.empty()) {
    for (const char* name : {"_start", "main"}) {
      if (const auto index = exported_function(module, name)) return *index;
    }
    if (module.start) return *module.start;
    if (module.functions.size() == module.imported_function_count + 1)
      return module.imported_function_count;
  } else if (const auto index = symbols.names.find_function(wanted)) {
    return *index;
  }
  std::vector<std::string> exports;
  for (const wasm::Export& item : module.exports) {
    if (item.kind == wasm::ExternalKind::kFunction) exports.push_back(item.name);
  }
  return failure(fmt::format(
      "{} has no {}{}", symbols.label,
      wanted.empty() ? "_start or main: choose a function with --invoke" : "function " + wanted,
      exports.empty() ? "" : " (it exports " + listed(exports) + ")"));
}

Result<std::vector<interp::Value>> parse_arguments(const ModuleSymbols& symbols,
                                                   std::uint32_t function,
                                                   const std::vector<std::string>& texts) {
  const std::vector<wasm::ValueType>& types = symbols.module->function_type(function).params;
  const std::string name = symbols.names.function(function);
  if (texts.size() != types.size()) {
    std::vector<std::string> names;
    for (const wasm::ValueType type : types) names.push_back(to_string(type));
    return failure(fmt::format("{}({}) takes {} argument{} after --invoke, not {}", name,
                               listed(names), types.size(), types.size() == 1 ? "" : "s",
                               texts.size()));
  }
  std::vector<interp::Value> values;
  for (std::size_t index = 0; index < types.size(); ++index) {
    const Result<interp::Value> value = interp::parse_value(types[index], texts[index]);
    if (!value)
      return failure(fmt::format("argument {} of {}: {}", index + 1, name, value.error().message));
    values.push_back(*value);
  }
  return values;
}

}  // namespace

Result<std::unique_ptr<ModuleHost>> ModuleHost::create(std::shared_ptr<const ModuleSymbols> symbols,
                                                       const Invocation& invocation,
                                                       OutsideWorld world) {
  const wasm::Module& module = *symbols->module;
  const Result<std::uint32_t> function = choose_function(*symbols, invocation.function);
  if (!function) return std::unexpected(function.error());
  auto arguments = parse_arguments(*symbols, *function, invocation.arguments);
  if (!arguments) return std::unexpected(arguments.error());

  std::vector<Call> calls;
  for (const auto first : {module.start, exported_function(module, "_initialize")}) {
    // Asking for one of these by name runs it again, unless it is a once-only _initialize.
    const bool is_the_call =
        first == *function && (invocation.function.empty() || first != module.start);
    if (first && !is_the_call && module.function_type(*first).params.empty())
      calls.push_back({*first});
  }
  calls.push_back({*function, std::move(*arguments)});
  Result<wasi::Process> process = wasi::Process::start(invocation, symbols->label);
  if (!process) return std::unexpected(process.error());
  return std::unique_ptr<ModuleHost>(new ModuleHost(
      std::move(symbols), invocation, std::move(world), std::move(*process), std::move(calls)));
}

ModuleHost::ModuleHost(std::shared_ptr<const ModuleSymbols> module, Invocation invocation,
                       OutsideWorld world, wasi::Process process, std::vector<Call> calls)
    : module_(std::move(module)),
      invocation_(std::move(invocation)),
      world_(std::move(world)),
      wasi_(std::move(process), world_),
      calls_(std::move(calls)) {}

std::vector<std::string> ModuleHost::notes() const {
  std::vector<std::string> notes = module_->names.warnings();
  std::ranges::copy(module_->lines.warnings(), std::back_inserter(notes));
  std::vector<std::string> stand_ins;
  for (const wasm::Import& import : module_->module->imports) {
    if (import.kind != wasm::ExternalKind::kFunction && import.kind != wasm::ExternalKind::kTag) {
      stand_ins.push_back(import.module + "." + import.name);
    }
  }
  if (!stand_ins.empty())
    notes.push_back("these imports start as zero or empty: " + listed(stand_ins));
  return notes;
}

HostAction ModuleHost::resume(interp::Store& store, const HostEvent& event) {
  switch (event.kind) {
    case HostEvent::Kind::kStart:
      return instantiate(store);
    case HostEvent::Kind::kCalled:
      return answer(event);
    case HostEvent::Kind::kReturned:
      return call_next();
    default:
      return HostAction::finish();
  }
}

HostAction ModuleHost::instantiate(interp::Store& store) {
  const std::shared_ptr<const wasm::Module>& module = module_->module;
  std::vector<interp::External> imports;
  for (const wasm::Import& import : module->imports) {
    const std::optional<std::uint32_t> call = wasi_.find(*module, import);
    const auto stand_in = store.add_stand_in(module, import, call ? *call : kUnanswered);
    if (!stand_in) {
      return HostAction::trap(
          fmt::format("the import {}.{} is too large", import.module, import.name));
    }
    imports.push_back(*stand_in);
  }
  const auto instance = store.instantiate(module, imports);
  if (!instance) return HostAction::trap(instance.error().message);
  instance_ = *instance;
  const std::optional<interp::External> exported = instance_->find_export("memory");
  if (exported && std::holds_alternative<interp::Memory*>(*exported)) {
    wasi_memory_ = std::get<interp::Memory*>(*exported);
  } else if (!instance_->memories.empty()) {
    wasi_memory_ = instance_->memories[0];
  }
  return call_next();
}

HostAction ModuleHost::call_next() {
  if (next_call_ == calls_.size()) return HostAction::finish();
  const Call& call = calls_[next_call_++];
  return HostAction::call(*instance_->functions[call.function], call.arguments);
}

HostAction ModuleHost::answer(const HostEvent& event) {
  if (event.function->host_id == kUnanswered) {
    return HostAction::trap("called the import " + event.function->host_name +
                            ", which nothing provides");
  }
  return wasi_.answer(event.function->host_id, event.values, wasi_memory_);
}

std::any ModuleHost::save() const {
  return std::pair(next_call_, world_.position());
}

void ModuleHost::restore(const std::any& saved) {
  const auto [next_call, position] = std::any_cast<std::pair<std::size_t, std::size_t>>(saved);
  next_call_ = next_call;
  world_.go_to(position);
}

Program to_program(std::unique_ptr<ModuleHost> host) {
  Program program{.notes = host->notes()};
  program.symbols.add(host->module());
  program.host = std::move(host);
  return program;
}

}  // namespace borescope::replay
