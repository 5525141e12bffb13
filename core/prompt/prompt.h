#pragma once

#include <fmt/format.h>

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "core/debug/session.h"
#include "core/debug/source_files.h"

namespace borescope::replay {

// The commands of `borescope step`. What it writes is printable.
class Prompt {
 public:
  using Output = std::function<void(std::string_view)>;
  Prompt(Session& session, Output output, SourceFiles files = {});

  Result<> execute(std::string_view line);
  // What an empty line does at a terminal: the last command again, if that was a movement.
  Result<> repeat() { return execute(std::string(last_movement_)); }
  // Says why the debugger stopped, and where.
  void report(const Stop& stop);
  // How the last command's movement ended, if it made one.
  const std::optional<Stop>& last_stop() const { return last_stop_; }
  Direction direction() const { return direction_; }
  static bool begins_with_command(std::string_view line);
  bool has_quit() const { return has_quit_; }

 private:
  struct Request {
    // The argument as a number, or `fallback` without one.
    Result<std::uint64_t> count(std::uint64_t fallback) const;
    // The argument's first word, and the rest.
    std::pair<Request, Request> split() const;

    std::string_view argument;
    Direction direction = Direction::kForward;
  };
  struct Command;
  static std::span<const Command> commands();

  template <typename... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    output_(fmt::format(format, std::forward<Arguments>(arguments)...) + "\n");
  }
  // An error at the end of the run, when there is none, and for one of the host's.
  Result<Frame> wasm_frame() const;

  // prompt.cpp
  Result<> dispatch(std::string_view line);
  void report_damage();
  Result<> help(const Request& request);
  Result<> quit(const Request& request);

  // movement_commands.cpp
  Result<> move(const Request& request, Stop (Session::*once)(Direction));
  Result<> step_instruction(const Request& request);
  Result<> next_instruction(const Request& request);
  Result<> step_line(const Request& request);
  Result<> next_line(const Request& request);
  Result<> finish(const Request& request);
  Result<> resume(const Request& request);
  Result<> advance(const Request& request);
  Result<> go_to(const Request& request);
  Result<> last_write(const Request& request);
  Result<> origin(const Request& request);
  Result<> thread(const Request& request);
  void report_reason(const Stop& stop);

  // point_commands.cpp
  Result<> add_breakpoint(const Request& request);
  Result<> add_temporary_breakpoint(const Request& request);
  Result<> add_watchpoint(const Request& request);
  Result<> add_catchpoint(const Request& request);
  Result<> set_condition(const Request& request);
  Result<> ignore(const Request& request);
  Result<> remove_points(const Request& request);
  Result<StopPoint*> point_named(const Request& id);
  void show_point(std::uint32_t id);
  void list_points();

  // frame_commands.cpp
  void show_frame(std::size_t index);
  Result<> backtrace(const Request& request);
  Result<> choose_frame(const Request& request);
  Result<> frame_up(const Request& request);
  Result<> frame_down(const Request& request);
  Result<> move_to_frame(std::uint64_t index);
  Result<> disassemble(const Request& request);
  Result<> list_source(const Request& request);
  bool show_source(const Frame& frame, std::uint32_t context);

  // value_commands.cpp
  Result<std::string> value_text(std::string_view argument) const;
  Result<> print(const Request& request);
  Result<> show_definition(const Request& request);
  Result<> show_type(const Request& request);
  Result<const dwarf::Type*> type_of(std::string_view text) const;
  Result<> display(const Request& request);
  Result<> undisplay(const Request& request);
  void show_displays();
  Result<> info(const Request& request);
  void list_data(std::span<const NamedDatum> data, std::string_view heading = {});
  void list_frame(std::string_view topic);
  void list_instance(std::string_view topic, const interp::Instance& instance);
  Result<> list_table(const Request& request);

  // memory_commands.cpp
  Result<> examine(const Request& request);
  Result<> choose_memory(const Request& request);

  Session& session_;
  Debugger& debugger_;
  Output output_;
  SourceFiles files_;
  std::string last_movement_;
  std::optional<Stop> last_stop_;
  Direction direction_ = Direction::kForward;
  bool has_quit_ = false;
  std::map<std::uint64_t, std::string> displays_;  // By id.
  std::uint64_t last_display_ = 0;
  std::set<std::string> notes_;                              // Those that the user has seen.
  std::map<std::string, std::vector<std::string>> sources_;  // Their lines, by file.
};

// Without the blanks at either end.
std::string_view trimmed(std::string_view text);

}  // namespace borescope::replay
