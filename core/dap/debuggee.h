#pragma once

#include "core/dap/breakpoints.h"
#include "core/dap/connection.h"
#include "core/dap/variables.h"
#include "core/prompt/prompt.h"

namespace borescope::dap {

constexpr int kThreadId = 1;

// A debug session in the protocol's terms. One thread at a time may use it.
class Debuggee {
 public:
  Debuggee(replay::Program program, const replay::SourceFiles& files, Numbering numbering,
           Connection& connection);

  replay::Session& session() { return session_; }
  Breakpoints& breakpoints() { return breakpoints_; }

  // Selects the frame that the editor shows the run in, which steps are relative to.
  void focus() { session_.select(focus_); }
  // After a movement: sends `stopped`, with `reason` unless the stop has one of its own.
  // `is_explained` if the console has shown why.
  void announce(const replay::Stop& stop, replay::Direction direction, const char* reason,
                bool is_explained = false);

  // The requests that look at a run at rest.
  Json stack_trace(const Arguments& arguments);
  Json scopes(const Arguments& arguments);
  Json variables(const Arguments& arguments) { return variables_.children(arguments); }
  Json evaluate(const Arguments& arguments);
  Json exception_info(const Arguments& arguments);
  Json data_breakpoint_info(const Arguments& arguments);
  Json source(const Arguments& arguments) { return sources_.content(arguments); }
  Json read_memory(const Arguments& arguments);
  Json disassemble(const Arguments& arguments);

  // A line of the debug console: an expression, or one of the prompt's commands. It may move.
  Json execute(const Arguments& arguments);
  // Tells the editor what that has changed, even if it failed. `seems_running` if the editor has
  // been told so meanwhile.
  void announce_changes(bool seems_running);
  // Any thread may call it.
  void announce_running();
  bool has_quit() const { return prompt_.has_quit(); }

 private:
  std::size_t frame_of(const Arguments& arguments) const;
  Json describe_frame(std::size_t index);
  std::string explain(const replay::Stop& stop, replay::Direction direction);
  bool is_command(std::string_view line) const;

  Connection& connection_;
  replay::Session session_;
  Sources sources_;
  Breakpoints breakpoints_;
  Variables variables_;
  replay::Prompt prompt_;
  std::string printed_;  // By the prompt.

  // Of the last stop. The frames above the focus are a library's, or else are inlined calls that
  // have not been entered, which are hidden.
  std::size_t focus_ = 0;
  std::size_t first_shown_ = 0;
  bool is_at_throw_ = false;
  std::optional<std::size_t> console_frame_;
  std::optional<replay::Stop> console_stop_;
};

}  // namespace borescope::dap
