#include "core/replay/state_report.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/interp/value_text.h"

namespace borescope::replay {
namespace {

template <typename Show>
std::string joined(std::span<const interp::Value> values, Show show) {
  std::string text;
  for (const interp::Value& value : values) text += (text.empty() ? "" : ", ") + show(value);
  return text;
}

}  // namespace

void append_place_json(std::string& json, const Symbols& symbols, const interp::Function* function,
                       std::uint32_t offset) {
  const bool is_wasm = function != nullptr && !function->is_host();
  json += is_wasm ? fmt::format(R"("function":{},"offset":{})", function->index, offset)
                  : R"("function":null,"offset":null)";
  json += R"(,"name":)";
  if (function == nullptr) {
    json += R"(null,"source":null)";
    return;
  }
  const std::string name = symbols.name(*function);
  append_json_string(json, name);
  json += R"(,"source":)";
  append_source_json(json, symbols.source(*function, offset), name);
}

void append_source_json(std::string& json, const std::optional<wasm::SourceLocation>& source,
                        std::string_view function) {
  json += source ? R"({"file":)" : "null";
  if (!source) return;
  append_json_string(json, source->file);
  json += fmt::format(R"(,"line":{},"column":{},"function":)", source->line,
                      std::max(source->column, 1U));
  append_json_string(json, function);
  json += '}';
}

std::string typed_text(const interp::Store& store, const interp::Value& value) {
  return to_string(value.type) + " " + to_text(store, value);
}

std::string typed_text(const interp::Store& store, std::span<const interp::Value> values) {
  return joined(values, [&](const interp::Value& value) { return typed_text(store, value); });
}

std::string effect_text(const interp::Store& store, const Symbols& symbols,
                        const interp::StepEffect& effect) {
  const auto show = [&](const interp::Value& value) { return to_text(store, value); };
  std::string text = symbols.instruction(*effect.function, effect.offset);
  if (!effect.popped.empty()) text += ": " + joined(effect.popped, show);
  if (!effect.pushed.empty()) text += " -> " + joined(effect.pushed, show);
  if (effect.access) {
    const auto [address, size] = effect.access->range;
    text += fmt::format("  ({} {} byte{} at {:#x})", effect.access->is_write ? "writes" : "reads",
                        size, size == 1 ? "" : "s", address);
  }
  if (effect.is_engine_dependent) text += "  (may differ between engines)";
  return printable(text);
}

void append_trap_json(std::string& json, const Symbols& symbols, const interp::Trap* trap) {
  if (trap == nullptr) {
    json += "null";
    return;
  }
  json += R"({"message":)";
  append_json_string(json, trap->message);
  json += fmt::format(R"(,"step":{},)", trap->step);
  append_place_json(json, symbols, trap->function, trap->offset);
  json += '}';
}

void append_frames_json(std::string& json, const interp::Thread& thread, const Symbols& symbols) {
  json += '[';
  for (std::uint32_t index = 0; index < thread.depth(); ++index) {
    const interp::FrameInfo frame = thread.frame(index);
    json += index == 0 ? "{" : ",{";
    append_place_json(json, symbols, frame.function, frame.offset);
    json += '}';
  }
  json += ']';
}

}  // namespace borescope::replay
