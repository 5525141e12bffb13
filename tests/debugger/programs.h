#pragma once

#include <functional>
#include <string>

#include "core/debug/debugger.h"
#include "tests/support/support.h"
#include "tests/wasm/modules.h"

namespace borescope::replay {

inline std::shared_ptr<const ModuleSymbols> symbols_of(const std::string& bytes) {
  return std::make_shared<ModuleSymbols>(wasm::decode_module(bytes).value(), "test");
}

inline Program mixed_program(const std::string& function, int argument) {
  return open_program(testing::source_path("tests/interp/programs/mixed.wat"),
                      {.function = function, .arguments = {std::to_string(argument)}})
      .value();
}

// Builds a C file without a C library, and returns the module's path.
inline std::string compile(const testing::Scratch& scratch, const std::string& source,
                           const std::vector<std::string>& flags = {}) {
  const std::filesystem::path path = testing::source_path(source);
  const std::string module = scratch.path(path.stem().string() + ".wasm");
  scratch.write(path.filename().string(), testing::contents(path));
  std::vector<std::string> command = {"clang",
                                      "--target=wasm32",
                                      "--no-wasm-opt",  // It would drop the DWARF.
                                      "-g",
                                      "-fdebug-compilation-dir=.",
                                      "-nostdlib",
                                      "-Wl,--no-entry",
                                      path.filename(),
                                      "-o",
                                      module};
  command.insert(command.end(), flags.begin(), flags.end());
  const testing::Outcome built = testing::run(command, {.folder = scratch.folder()});
  if (built.status != 0) throw std::runtime_error(built.err);
  return module;
}

// A host such as JavaScript is. For each of four rounds it makes an instance and calls `outer`. Its
// import writes to memory and calls `inner`, which traps in the second round, and it catches that.
class BusyHost : public interp::Host {
 public:
  static Program program() {
    const auto symbols = symbols_of(wasm::assembled(R"((module
      (import "host" "visit" (func $visit (param i32)))
      (memory 1) (table 0 externref) (global $calls (mut i32) (i32.const 0)) (data (i32.const 64) "seed")
      (func $outer (export "outer") (param $round i32)
        (call $visit (local.get $round))
        (drop (memory.grow (i32.const 1)))
        (drop (table.grow (ref.null extern) (i32.const 600)))
        (i32.store (i32.const 70000) (i32.load (i32.const 16))))
      (func $inner (export "inner") (param $round i32)
        (global.set $calls (i32.add (global.get $calls) (i32.const 1)))
        (i32.store (i32.const 32) (i32.div_u (i32.const 6) (i32.sub (local.get $round) (i32.const 1)))))))"));
    Program program{std::make_unique<BusyHost>(symbols->module)};
    program.symbols.add(symbols);
    return program;
  }

  explicit BusyHost(std::shared_ptr<const wasm::Module> module) : module_(std::move(module)) {}

  interp::HostAction resume(interp::Store& store, const interp::HostEvent& event) override {
    using interp::HostAction;
    if (event.kind == interp::HostEvent::Kind::kCalled) {
      EXPECT_TRUE(event.caller->memories[0]->write(16, "host"));
      return HostAction::call(*event.caller->functions[2], event.values);
    }
    if (event.depth != 0) return HostAction::give({});
    if (round_ == 4) return HostAction::finish();
    const std::array imports = {*store.add_stand_in(module_, module_->imports[0], 0)};
    return HostAction::call(*store.instantiate(module_, imports).value()->functions[1],
                            {interp::Value::i32(round_++)});
  }
  std::any save() const override { return round_; }
  void restore(const std::any& saved) override { round_ = std::any_cast<int>(saved); }

 private:
  std::shared_ptr<const wasm::Module> module_;
  int round_ = 0;
};

}  // namespace borescope::replay
