#include "gui/stepper/model/listed_module.h"

#include <filesystem>

#include "gui/model/names.h"

namespace borescope::gui {

ListedModule::ListedModule(std::shared_ptr<const replay::ModuleSymbols> symbols)
    : module_(symbols->module), symbols_(std::move(symbols)), label_(one_line(symbols_->label)) {
  name_functions();
}

ListedModule::ListedModule(wasm::InspectedModule invalid, const QString& label)
    : module_(std::move(invalid.module)), error_(std::move(invalid.error)), label_(label) {
  own_disassembler_.emplace(*module_, own_names_.emplace(*module_), true);
  name_functions();
}

std::shared_ptr<const ListedModule> ListedModule::decode(std::string bytes,
                                                         const std::string& path) {
  const std::string label = std::filesystem::path(path).filename();
  wasm::InspectedModule inspected = wasm::inspect_module(std::move(bytes));
  if (inspected.error) return std::make_shared<ListedModule>(std::move(inspected), one_line(label));
  return std::make_shared<ListedModule>(
      std::make_shared<replay::ModuleSymbols>(inspected.module, label, path));
}

void ListedModule::name_functions() {
  for (std::uint32_t index = 0; index < module_->functions.size(); ++index) {
    function_names_.push_back(one_line(names().function(index)));
  }
}

std::string ListedModule::text_for_function(std::uint32_t index) const {
  // An export or a name that looks like the index would win over it.
  std::string text = std::to_string(index);
  while (names().find_function(text).value_or(index) != index) text.insert(0, "0");
  return text;
}

QString ListedModule::type_name(wasm::ValueType type) const {
  const std::string_view name =
      type.has_type_index() ? names().find(wasm::NameKind::kType, type.type_index()) : "";
  if (name.empty()) return QString::fromStdString(to_string(type));
  return (type.is_nullable() ? "(ref null $" : "(ref $") + one_line(name) + ")";
}

QString ListedModule::signature(std::uint32_t function) const {
  const wasm::DefinedType& type = module_->function_type(function);
  QStringList params;
  for (std::uint32_t index = 0; index < type.params.size(); ++index) {
    const std::string_view name = names().find(wasm::NameKind::kLocal, index, function);
    params.append((name.empty() ? "" : "$" + one_line(name) + " ") + type_name(type.params[index]));
  }
  QStringList results;
  for (const wasm::ValueType result : type.results) results.append(type_name(result));
  return function_name(function) + "(" + params.join(", ") + ")" +
         (results.isEmpty() ? "" : " → " + results.join(", "));
}

QString Site::name() const {
  if (!module) return host_name;
  if (inlined) return one_line(inlined->name) + " (inlined)";
  return function == kDeclarations ? module->label() : module->function_name(function);
}

std::optional<wasm::SourceLocation> Site::source() const {
  if (!module || !module->has_lines() || function == kDeclarations) return std::nullopt;
  return replay::Frame{.offset = offset, .module = module->symbols().get(), .callee = callee}
      .source();
}

QString Site::position() const {
  if (!module) return "host";
  const std::optional<wasm::SourceLocation> place = source();
  if (!place) return hex_text(offset);
  return one_line(place->file).section('/', -1) + ":" + QString::number(place->line);
}

Site site_of(const Modules& modules, interp::CodeLocation location) {
  const auto found = std::ranges::find(modules, location.module,
                                       [](const auto& listed) { return &listed->module(); });
  return {found->get(), location.module->function_at(location.offset).value_or(kDeclarations),
          location.offset};
}

Site site_of(const Modules& modules, const interp::Function& function, std::uint32_t offset) {
  if (function.is_host()) return {.host_name = one_line(function.host_name)};
  Site site = site_of(modules, {function.instance->module.get(), offset});
  site.function = function.index;
  return site;
}

Site site_of(const Modules& modules, const replay::Frame& frame) {
  Site site = site_of(modules, *frame.function, frame.offset);
  if (frame.is_inlined()) site.inlined = frame.routine();
  site.callee = frame.callee;
  return site;
}

replay::Symbols symbols_of(const Modules& modules) {
  replay::Symbols symbols;
  for (const auto& listed : modules) {
    if (listed->symbols()) symbols.add(listed->symbols());
  }
  return symbols;
}

QString hex_text(std::uint64_t number) {
  return "0x" + QString::number(number, 16);
}

}  // namespace borescope::gui
