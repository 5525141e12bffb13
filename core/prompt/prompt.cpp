#include "core/prompt/prompt.h"

#include <algorithm>
#include <ranges>

#include "core/base/text.h"
#include "core/replay/numbers.h"

namespace borescope::replay {
namespace {

bool has_name(std::string_view names, std::string_view name) {
  return std::ranges::any_of(std::views::split(names, std::string_view(", ")),
                             [&](auto part) { return std::string_view(part) == name; });
}

std::string_view first_word(std::string_view line) {
  return line.substr(0, line.find_first_of(" \t/"));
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
      {"thread", "", "[ID]", "List the threads that share memory, or go to one", &Prompt::thread},
      {"origin", "", "[EXPRESSION]", "Back to where a value, or the failure, came from",
       &Prompt::origin},
      {"break, b", "", "[LOCATION] [if TEST]", "Stop at a location", &Prompt::add_breakpoint},
      {"tbreak, tb", "", "[LOCATION] [if TEST]", "Stop there once",
       &Prompt::add_temporary_breakpoint},
      {"watch", "", "[PLACE] [if TEST]", "Stop at writes there", &Prompt::add_watchpoint},
      {"catch", "", "throw", "Stop where an exception is thrown", &Prompt::add_catchpoint},
      {"condition, cond", "", "ID [TEST]", "Change or remove a point's test",
       &Prompt::set_condition},
      {"ignore", "", "ID COUNT", "Pass over its next hits", &Prompt::ignore},
      {"delete, d", "", "[ID]", "Remove a breakpoint or watchpoint, or all",
       &Prompt::remove_points},
      {"backtrace, bt, where", "", "[N]", "The call stack", &Prompt::backtrace},
      {"frame, f", "", "[N]", "Select and show a frame", &Prompt::choose_frame},
      {"up", "", "[N]", "Select the caller", &Prompt::frame_up},
      {"down", "", "[N]", "Select the callee", &Prompt::frame_down},
      {"print, p", "", "[/xr] EXPRESSION", "A value; in hex, or with a library's members",
       &Prompt::print},
      {"ptype", "", "EXPRESSION|TYPE", "A type's definition", &Prompt::show_definition},
      {"whatis", "", "EXPRESSION|TYPE", "A type's name", &Prompt::show_type},
      {"display", "", "[EXPRESSION]", "Print a value at every stop", &Prompt::display},
      {"undisplay", "", "[ID]", "Print one of those no more, or all", &Prompt::undisplay},
      {"x", "", "[/NFU] ADDRESS", "N units (b h w g) of memory, as x d u f c or s",
       &Prompt::examine},
      {"memory", "", "INDEX", "Choose the memory that addresses mean", &Prompt::choose_memory},
      {"table", "", "[INDEX [FIRST]]", "Elements of a table", &Prompt::list_table},
      {"info, i", "", "TOPIC",
       "locals, args, stack, globals, memories, tables, breakpoints, display", &Prompt::info},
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

Prompt::Prompt(Session& session, Output output, SourceFiles files)
    : session_(session),
      debugger_(session.debugger()),
      output_(std::move(output)),
      files_(std::move(files)),
      notes_(debugger_.program().notes.begin(), debugger_.program().notes.end()) {}

Result<std::uint64_t> Prompt::Request::count(std::uint64_t fallback) const {
  const std::optional<std::uint64_t> number = argument.empty() ? fallback : parse_number(argument);
  if (!number) return failure(fmt::format("expected a number, found '{}'", argument));
  return *number;
}

std::pair<Prompt::Request, Prompt::Request> Prompt::Request::split() const {
  const std::string_view first = argument.substr(0, argument.find_first_of(" \t"));
  return {{first}, {trimmed(argument.substr(first.size()))}};
}

bool Prompt::begins_with_command(std::string_view line) {
  return std::ranges::any_of(commands(), [name = first_word(line)](const Command& command) {
    return has_name(command.names, name) || has_name(command.reverse_names, name);
  });
}

Result<> Prompt::execute(std::string_view line) {
  last_stop_.reset();
  Result<> done = dispatch(line);
  report_damage();
  return done;
}

// DWARF is read on demand, so any command may find some.
void Prompt::report_damage() {
  for (const auto& module : debugger_.symbols().modules()) {
    for (const std::string& warning : module->lines.warnings()) {
      if (notes_.insert(warning).second) say("Note: {}", printable(warning));
    }
  }
}

Result<> Prompt::dispatch(std::string_view line) {
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);  // A script's byte order mark.
  line = trimmed(line);
  if (line.empty() || line.starts_with('#')) return {};
  const std::string_view name = first_word(line);
  const std::string_view argument = trimmed(line.substr(name.size()));
  for (const Command& command : commands()) {
    const bool is_reverse = has_name(command.reverse_names, name);
    if (!is_reverse && !has_name(command.names, name)) continue;
    const bool needs_argument = !command.argument.empty() && !(command.argument.starts_with('[') &&
                                                               command.argument.ends_with(']'));
    if (argument.empty() ? needs_argument : command.argument.empty()) {
      return failure(fmt::format("usage: {} {}", name, command.argument));
    }
    direction_ = is_reverse ? Direction::kBackward : Direction::kForward;
    last_movement_ = command.reverse_names.empty() ? "" : line;
    return (this->*command.run)({argument, direction_});
  }
  return failure(fmt::format("there is no command '{}': try help", name));
}

Result<Frame> Prompt::wasm_frame() const {
  const Frame* frame = session_.frame();
  if (frame == nullptr) return failure("the run has ended: go back with rsi or goto");
  if (frame->module == nullptr) return failure("this frame is the host's: choose another with up");
  return *frame;
}

Result<> Prompt::help(const Request& /*request*/) {
  for (const Command& command : commands()) {
    const std::string usage = fmt::format("{} {}", command.names, command.argument);
    if (command.reverse_names.empty()) {
      say("{:33}{}", usage, command.help);
    } else {
      say("{:33}{} (backwards: {})", usage, command.help, command.reverse_names);
    }
  }
  say("\nLOCATION    FUNCTION, *OFFSET, FILE:LINE, or :LINE in this file");
  say("PLACE       A variable, a Wasm global, or ADDRESS [SIZE]. Left out, what the instruction "
      "accesses");
  say("EXPRESSION  As in C: account->name[2], *node, &x, (char *)p + 4, n > 3 && !done, *list@8");
  say("            Of Wasm: $name, local[0], global[0], stack[0], *($p+8), $node.next, $array[2]");
  return {};
}

Result<> Prompt::quit(const Request& /*request*/) {
  has_quit_ = true;
  return {};
}

}  // namespace borescope::replay
