#pragma once

#include <fmt/format.h>

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "core/debug/debugger.h"
#include "core/debug/expression.h"

namespace borescope::replay {

// The commands of `borescope step`. What it writes is printable.
class Prompt {
 public:
  using Output = std::function<void(std::string_view)>;
  Prompt(Debugger& debugger, Output output) : debugger_(debugger), output_(std::move(output)) {}

  Result<> execute(std::string_view line);
  // What an empty line does at a terminal: the last command again, if that was a movement.
  Result<> repeat() { return execute(std::string(last_movement_)); }
  // Says why the debugger stopped, and where.
  void report(const Stop& stop);
  bool has_quit() const { return has_quit_; }

 private:
  struct Request {
    // The argument as a number, or `fallback` without one.
    Result<std::uint64_t> count(std::uint64_t fallback) const;

    std::string_view argument;
    Direction direction = Direction::kForward;
  };
  struct Command;
  static std::span<const Command> commands();

  template <typename... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    output_(fmt::format(format, std::forward<Arguments>(arguments)...) + "\n");
  }
  Scope scope() const;
  // An error at the end of the run, when there is none.
  Result<interp::FrameInfo> wasm_frame() const;

  // prompt.cpp
  Result<> help(const Request& request);
  Result<> quit(const Request& request);

  // movement_commands.cpp
  Result<> move(const Request& request, const std::function<Stop()>& once);
  Result<> step_instruction(const Request& request);
  Result<> next_instruction(const Request& request);
  Result<> step_line(const Request& request);
  Result<> next_line(const Request& request);
  Result<> finish(const Request& request);
  Result<> resume(const Request& request);
  Result<> advance(const Request& request);
  Result<> go_to(const Request& request);
  Result<> last_write(const Request& request);
  Result<> add_breakpoint(const Request& request);
  Result<> add_watchpoint(const Request& request);
  Result<> remove_points(const Request& request);
  Result<std::vector<interp::CodeLocation>> locations(std::string_view text) const;
  Result<interp::Place> place(std::string_view text) const;
  std::string describe(const interp::Place& place) const;
  void report_reason(const Stop& stop);

  // inspection_commands.cpp
  void show_frame();
  Result<> backtrace(const Request& request);
  Result<> choose_frame(const Request& request);
  Result<> frame_up(const Request& request);
  Result<> frame_down(const Request& request);
  Result<> move_to_frame(std::uint64_t index);
  Result<> print(const Request& request);
  Result<> info(const Request& request);
  void list_points();
  void list_instance(std::string_view topic, const interp::Instance& instance);
  Result<> list_table(const Request& request);
  Result<> disassemble(const Request& request);
  Result<> list_source(const Request& request);
  bool show_source(const interp::FrameInfo& frame, std::uint32_t context);

  // memory_commands.cpp
  Result<> examine(const Request& request);
  Result<> choose_memory(const Request& request);

  Debugger& debugger_;
  Output output_;
  std::uint32_t frame_ = 0;
  std::uint32_t memory_ = 0;
  std::string last_movement_;
  bool is_going_forward_ = true;
  bool has_quit_ = false;
  std::map<std::string, std::vector<std::string>> sources_;  // Their lines, by file.
};

// Without the blanks at either end.
std::string_view trimmed(std::string_view text);

}  // namespace borescope::replay
