#include "core/prompt/prompt.h"

#include <algorithm>
#include <ranges>

namespace borescope::replay {
namespace {

bool has_name(std::string_view names, std::string_view name) {
  return std::ranges::any_of(std::views::split(names, std::string_view(", ")),
                             [&](auto part) { return std::string_view(part) == name; });
}

}  // namespace

struct Prompt::Command {
  std::string_view names;
  std::string_view reverse_names;
  std::string_view argument;
  std::string_view help;
  Result<> (Prompt::*run)(const Request&);
};

std::span<const Prompt::Command> Prompt::commands() {
  static constexpr Command kCommands[] = {
      {"stepi, si", "reverse-stepi, rsi", "[N]", "One instruction", &Prompt::step_instruction},
      {"nexti, ni", "reverse-nexti, rni", "[N]", "One instruction, over calls",
       &Prompt::next_instruction},
      {"step, s", "reverse-step, rs", "[N]", "One source line", &Prompt::step_line},
      {"next, n", "reverse-next, rn", "[N]", "One source line, over calls", &Prompt::next_line},
      {"finish, fin", "reverse-finish, rf", "", "Out of the selected frame", &Prompt::finish},
      {"continue, c, run, r", "reverse-continue, rc", "[N]",
       "To a breakpoint, a watchpoint or a trap", &Prompt::resume},
      {"advance, until, u", "reverse-advance", "LOCATION", "To a location", &Prompt::advance},
      {"goto", "", "STEP|end|trap", "To any step, past breakpoints", &Prompt::go_to},
      {"last-write, lw", "", "[PLACE]", "Back to the last write there", &Prompt::last_write},
      {"break, b", "", "[LOCATION]", "Stop at a location", &Prompt::add_breakpoint},
      {"watch", "", "[PLACE]", "Stop at writes there", &Prompt::add_watchpoint},
      {"delete, d", "", "[ID]", "Remove a breakpoint or watchpoint, or all",
       &Prompt::remove_points},
      {"backtrace, bt, where", "", "[N]", "The call stack", &Prompt::backtrace},
      {"frame, f", "", "[N]", "Select and show a frame", &Prompt::choose_frame},
      {"up", "", "[N]", "Select the caller", &Prompt::frame_up},
      {"down", "", "[N]", "Select the callee", &Prompt::frame_down},
      {"print, p", "", "EXPRESSION", "A value, or an object's fields", &Prompt::print},
      {"x", "", "[/NFU] ADDRESS", "N units (b h w g) of memory, as x d u f c or s",
       &Prompt::examine},
      {"memory", "", "INDEX", "Choose the memory that addresses mean", &Prompt::choose_memory},
      {"table", "", "[INDEX [FIRST]]", "Elements of a table", &Prompt::list_table},
      {"info, i", "", "TOPIC", "locals, stack, globals, memories, tables, breakpoints",
       &Prompt::info},
      {"disassemble, disas", "", "[N]", "N instructions on either side", &Prompt::disassemble},
      {"list, l", "", "[N]", "N source lines on either side", &Prompt::list_source},
      {"help, h", "", "", "This list", &Prompt::help},
      {"quit, q, exit", "", "", "Leave", &Prompt::quit},
  };
  return kCommands;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

Result<> Prompt::execute(std::string_view line) {
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);  // A script's byte order mark.
  line = trimmed(line);
  if (line.empty() || line.starts_with('#')) return {};
  const std::string_view name = line.substr(0, line.find_first_of(" \t/"));
  const std::string_view argument = trimmed(line.substr(name.size()));
  for (const Command& command : commands()) {
    const bool is_reverse = has_name(command.reverse_names, name);
    if (!is_reverse && !has_name(command.names, name)) continue;
    const bool needs_argument = !command.argument.empty() && !command.argument.ends_with(']');
    if (argument.empty() ? needs_argument : command.argument.empty()) {
      return failure(fmt::format("usage: {} {}", name, command.argument));
    }
    is_going_forward_ = !is_reverse;
    last_movement_ = command.reverse_names.empty() ? "" : line;
    return (this->*command.run)(
        {argument, is_reverse ? Direction::kBackward : Direction::kForward});
  }
  return failure(fmt::format("there is no command '{}': try help", name));
}

Scope Prompt::scope() const {
  Scope scope(debugger_, frame_);
  scope.choose_memory(memory_);
  return scope;
}

Result<interp::FrameInfo> Prompt::wasm_frame() const {
  if (debugger_.thread().depth() == 0)
    return failure("the run has ended: go back with rsi or goto");
  const interp::FrameInfo frame = debugger_.thread().frame(frame_);
  if (frame.function->is_host()) return failure("this frame is the host's: choose another with up");
  return frame;
}

Result<> Prompt::help(const Request& /*request*/) {
  for (const Command& command : commands()) {
    const std::string usage = fmt::format("{} {}", command.names, command.argument);
    if (command.reverse_names.empty()) {
      say("{:28}{}", usage, command.help);
    } else {
      say("{:28}{} (backwards: {})", usage, command.help, command.reverse_names);
    }
  }
  say("\nLOCATION    FUNCTION, *OFFSET or FILE:LINE");
  say("PLACE       A global, or ADDRESS [SIZE]. Left out, what the instruction accesses");
  say("EXPRESSION  0x400, $name, local[0], global[0], stack[0], *($p+8), $node.next, $array[2]");
  return {};
}

Result<> Prompt::quit(const Request& /*request*/) {
  has_quit_ = true;
  return {};
}

}  // namespace borescope::replay
