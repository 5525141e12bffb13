#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/interp/host.h"
#include "core/replay/standalone/outside_world.h"
#include "core/replay/standalone/wasi/process.h"

namespace borescope::replay {

// WASI preview 1, without a network. Each call is made once, and the world's log keeps its answer.
class Wasi {
 public:
  Wasi(wasi::Process process, OutsideWorld& world) : process_(std::move(process)), world_(world) {}

  // A number for answer(), if the import is one of its calls and has its type.
  std::optional<std::uint32_t> find(const wasm::Module& module, const wasm::Import& import) const;
  interp::HostAction answer(std::uint32_t call, std::span<const interp::Value> arguments,
                            interp::Memory* memory);

  std::optional<std::uint32_t> exit_code() const { return exit_code_; }

 private:
  wasi::Process process_;
  OutsideWorld& world_;
  std::optional<std::uint32_t> exit_code_;
};

}  // namespace borescope::replay
