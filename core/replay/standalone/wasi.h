#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/interp/host.h"
#include "core/replay/program.h"
#include "core/replay/standalone/outside_world.h"

namespace borescope::replay {

// The calls of WASI preview 1 that need no file system and no network.
class Wasi {
 public:
  Wasi(const Invocation& invocation, const std::string& program_name, OutsideWorld& world);

  // A number for answer(), if the import is one of those calls and has its type.
  static std::optional<std::uint32_t> find(const wasm::Module& module, const wasm::Import& import);
  interp::HostAction answer(std::uint32_t call, std::span<const interp::Value> arguments,
                            interp::Memory* memory);

  std::optional<std::uint32_t> exit_code() const { return exit_code_; }

 private:
  class Call;

  std::vector<std::string> command_line_;
  std::vector<std::string> environment_;
  std::array<int, 3> streams_;
  OutsideWorld& world_;
  std::optional<std::uint32_t> exit_code_;
};

}  // namespace borescope::replay
