#include "core/recording/module_plan.h"

#include <nlohmann/json.hpp>

#include "core/recording/host_log.h"
#include "core/recording/rewriter.h"
#include "core/wasm/decoder.h"
#include "core/wasm/names.h"

namespace borescope::recording {
namespace {

using nlohmann::json;
using wasm::ExternalKind;

// TYPE in probes/wasm/js/values.js.
int letter(const wasm::Module& module, wasm::ValueType type) {
  if (type == wasm::kI32) return 'i';
  if (type == wasm::kI64) return 'l';
  if (type == wasm::kF32) return 'f';
  if (type == wasm::kF64) return 'd';
  if (type == wasm::kV128 || module.top(type) == wasm::HeapKind::kExn) return 'x';
  return module.top(type) == wasm::HeapKind::kFunc ? 'c' : 'r';
}

json signature(const wasm::Module& module, const wasm::DefinedType& type) {
  json result = {{"params", json::array()}, {"results", json::array()}};
  for (const wasm::ValueType each : type.params) result["params"].push_back(letter(module, each));
  for (const wasm::ValueType each : type.results) result["results"].push_back(letter(module, each));
  return result;
}

json external(const wasm::Module& module, const std::string& name, ExternalKind kind,
              std::uint32_t index) {
  json result = kind == ExternalKind::kTag ? signature(module, module.tag_type(index)) : json();
  result["name"] = name;
  result["kind"] = kind == ExternalKind::kFunction ? "function" : to_string(kind);
  result["index"] = index;
  if (kind == ExternalKind::kTable) result["type"] = letter(module, module.tables[index].type);
  if (kind == ExternalKind::kMemory) result["isShared"] = module.memories[index].limits.is_shared;
  if (kind == ExternalKind::kGlobal) {
    result["type"] = letter(module, module.globals[index].type);
    result["isMutable"] = module.globals[index].is_mutable;
  }
  return result;
}

void describe(const wasm::Module& module, const Layout& layout, json& plan) {
  for (const char* list : {"imports", "exports", "memories", "guards"}) plan[list] = json::array();
  for (const wasm::Import& each : module.imports) {
    json entry = external(module, each.name, each.kind, each.index);
    entry["module"] = each.module;
    if (each.kind == ExternalKind::kFunction) {
      entry.update(signature(module, module.function_type(each.index)));
    }
    plan["imports"].push_back(std::move(entry));
  }
  for (const wasm::Export& each : module.exports) {
    plan["exports"].push_back(external(module, each.name, each.kind, each.index));
  }
  for (const wasm::Memory& memory : module.memories) {
    json entry = {{"minimum", memory.limits.minimum},
                  {"is64", memory.limits.is_64},
                  {"isShared", memory.limits.is_shared}};
    if (memory.limits.maximum) entry["maximum"] = *memory.limits.maximum;
    plan["memories"].push_back(std::move(entry));
  }
  for (const std::uint32_t type : layout.guarded_types()) {
    plan["guards"].push_back(signature(module, module.types[type]));
  }
  plan["functionCount"] = module.functions.size();
  const wasm::Names names(module);
  json& named = plan["names"] = json::object();
  for (std::uint32_t function = 0; function < module.functions.size(); ++function) {
    const std::string_view name = names.find(wasm::NameKind::kFunction, function);
    if (!name.empty() && layout.guard_hook(function)) named[std::to_string(function)] = name;
  }
}

}  // namespace

ModulePlan plan_module(std::string_view bytes) {
  ModulePlan result{.attachment = module_attachment_name(bytes)};
  json plan = {{"attachment", result.attachment}};
  const auto module = wasm::decode_module(std::string(bytes));
  if (!module) {
    plan["obstacle"] = "Borescope cannot decode it: " + module.error().message;
  } else {
    const Layout layout(**module);
    describe(**module, layout, plan);
    result.rewritten = rewrite(**module, layout);
    result.bridge = make_bridge(**module, layout);
  }
  result.json = plan.dump(-1, ' ', false, json::error_handler_t::replace);
  return result;
}

}  // namespace borescope::recording
