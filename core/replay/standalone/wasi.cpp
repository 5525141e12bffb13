#include "core/replay/standalone/wasi.h"

#include "core/replay/standalone/wasi/first_log.h"

namespace borescope::replay {
namespace {

using wasi::Definition;

const std::vector<Definition>& definitions() {
  static const std::vector<Definition> kAll = [] {
    std::vector<Definition> all;
    for (const auto calls : {wasi::process_calls(), wasi::descriptor_calls(), wasi::path_calls()}) {
      all.append_range(calls);
    }
    return all;
  }();
  return kAll;
}

}  // namespace

std::optional<std::uint32_t> Wasi::find(const wasm::Module& module,
                                        const wasm::Import& import) const {
  if (import.module != "wasi_snapshot_preview1" || import.kind != wasm::ExternalKind::kFunction) {
    return std::nullopt;
  }
  const auto found = std::ranges::find(definitions(), import.name, &Definition::name);
  if (found == definitions().end()) return std::nullopt;
  if (world_.version() == 1 && !was_answered_in_first_log(*found)) return std::nullopt;
  const wasm::DefinedType& type = module.function_type(import.index);
  const auto to_type = [](char letter) { return letter == 'i' ? wasm::kI32 : wasm::kI64; };
  if (!std::ranges::equal(found->params, type.params, {}, to_type) ||
      type.results != std::vector(found->run != nullptr ? 1 : 0, wasm::kI32)) {
    return std::nullopt;
  }
  return found - definitions().begin();
}

interp::HostAction Wasi::answer(std::uint32_t number, std::span<const interp::Value> arguments,
                                interp::Memory* memory) {
  const Definition& definition = definitions()[number];
  if (definition.run == nullptr) {
    exit_code_ = arguments[0].bits;
    return interp::HostAction::finish();
  }
  wasi::Call call(arguments, memory);
  const auto finish = [&](wasi::Errno result) { return std::move(call).answer(result); };
  const auto apply = [&](std::string_view answer) { return wasi::apply_answer(answer, memory); };
  const std::optional<wasi::Errno> result =
      world_.version() == 1
          ? answer_from_first_log(definition, call, process_, world_)
                .transform(finish)
                .and_then(apply)
          : world_.ask([&] { return finish(definition.run(call, process_)); }).and_then(apply);
  if (!result) return interp::HostAction::fail("the trace has no answer for this call");
  return interp::HostAction::give({interp::Value::i32(std::to_underlying(*result))});
}

}  // namespace borescope::replay
