#pragma once

#include <memory>
#include <vector>

#include "core/replay/program.h"
#include "core/replay/standalone/wasi.h"

namespace borescope::replay {

// Runs one module by itself: its start function, its _initialize and then the function that was
// asked for. WASI answers the imports that it can, and calling any other traps.
class ModuleHost : public interp::Host {
 public:
  // Fails when the invocation does not fit the module.
  static Result<std::unique_ptr<ModuleHost>> create(std::shared_ptr<const ModuleSymbols> module,
                                                    const Invocation& invocation,
                                                    OutsideWorld world);

  interp::HostAction resume(interp::Store& store, const interp::HostEvent& event) override;
  std::any save() const override;
  void restore(const std::any& saved) override;

  const std::shared_ptr<const ModuleSymbols>& module() const { return module_; }
  const Invocation& invocation() const { return invocation_; }
  const OutsideWorld& world() const { return world_; }
  std::optional<std::uint32_t> exit_code() const { return wasi_.exit_code(); }
  // The function of the last call.
  std::uint32_t entry() const { return calls_.back().function; }
  // What the user should know about the module and its imports.
  std::vector<std::string> notes() const;

 private:
  struct Call {
    std::uint32_t function = 0;
    std::vector<interp::Value> arguments;
  };

  ModuleHost(std::shared_ptr<const ModuleSymbols> module, Invocation invocation, OutsideWorld world,
             wasi::Process process, std::vector<Call> calls);
  interp::HostAction instantiate(interp::Store& store);
  interp::HostAction call_next();
  interp::HostAction answer(const interp::HostEvent& event);

  std::shared_ptr<const ModuleSymbols> module_;
  Invocation invocation_;
  OutsideWorld world_;
  Wasi wasi_;
  std::vector<Call> calls_;
  std::size_t next_call_ = 0;
  const interp::Instance* instance_ = nullptr;
  interp::Memory* wasi_memory_ = nullptr;
};

Program to_program(std::unique_ptr<ModuleHost> host);

}  // namespace borescope::replay
