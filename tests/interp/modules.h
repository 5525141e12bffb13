#pragma once

#include <string>
#include <vector>

#include "core/interp/invoke.h"
#include "core/interp/value_text.h"
#include "tests/wasm/modules.h"

namespace borescope::interp {

// One instance in a store of its own, with stand-ins for its imports.
struct Loaded {
  explicit Loaded(const std::string& text_or_binary) {
    const auto decoded = wasm::decode_module(
        text_or_binary.starts_with('\0') ? text_or_binary : wasm::assembled(text_or_binary));
    if (!decoded) throw std::runtime_error(decoded.error().describe());
    module = *decoded;
    std::vector<External> imports;
    for (const wasm::Import& import : module->imports) {
      imports.push_back(store.add_stand_in(module, import, imports.size()).value());
    }
    instance = store.instantiate(module, imports).value();
  }

  Function& function(std::string_view name) const {
    return *instance->functions[wasm::Names(*module).find_function(name).value()];
  }

  std::string text(std::span<const Value> values) const {
    std::string all;
    for (const Value& value : values) all += (all.empty() ? "" : " ") + to_text(store, value);
    return all;
  }

  // The results, or the trap's message.
  std::string call(std::string_view name, std::vector<Value> arguments = {}) {
    const Outcome outcome = invoke(store, function(name), std::move(arguments));
    return outcome.trap ? outcome.trap->message : text(outcome.results);
  }

  Store store;
  std::shared_ptr<const wasm::Module> module;
  Instance* instance = nullptr;
};

}  // namespace borescope::interp
