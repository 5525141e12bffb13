// The commands that show frames and code.

#include <ranges>

#include "core/base/text.h"
#include "core/prompt/prompt.h"
#include "core/replay/state_report.h"

namespace borescope::replay {
namespace {

constexpr std::uint32_t kMostItemsShown = 32;

std::vector<std::string> printable_lines(std::string_view text) {
  std::vector<std::string> lines;
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const auto part : std::views::split(text, '\n')) {
    std::string line;
    for (const char character : part) {
      if (character == '\t') line += "    ";
      if (character != '\t' && character != '\r') line += character;
    }
    lines.push_back(printable(line));
  }
  return lines;
}

}  // namespace

void Prompt::show_frame(std::size_t index) {
  const interp::Thread& thread = debugger_.thread();
  const Frame& frame = session_.frames()[index];
  const Symbols& symbols = debugger_.symbols();
  // The trap that ends a run is a step that was taken, and is shown as it was about to be.
  const std::string when = thread.has_ended() ? fmt::format("in step {}", thread.trap()->step)
                                              : fmt::format("step {}", debugger_.step());
  const bool is_running = frame.wasm_frame == 0;
  say("{}: {}",
      index == 0   ? when
      : is_running ? fmt::format("{}, frame {}", when, index)
                   : fmt::format("frame {}", index),
      printable(frame.describe()));
  if (frame.module == nullptr) return;
  show_source(frame, 0);
  say("  => {}", is_running ? effect_text(debugger_.store(), symbols, *thread.preview())
                            : symbols.instruction(*frame.function, frame.offset));
  const std::vector<interp::Value> stack = thread.stack(frame.wasm_frame);
  const std::size_t shown = std::min<std::size_t>(stack.size(), kMostItemsShown);
  say("  stack: [{}{}]", shown < stack.size() ? "..., " : "",
      typed_text(debugger_.store(), std::span(stack).last(shown)));
}

bool Prompt::show_source(const Frame& frame, std::uint32_t context) {
  const std::optional<wasm::SourceLocation> source = frame.source();
  if (!source) return false;
  const auto [entry, is_new] = sources_.try_emplace(source->file);
  if (is_new)
    entry->second = printable_lines(files_.text(*frame.module, source->file).value_or(""));
  const std::vector<std::string>& lines = entry->second;
  if (source->line > lines.size()) return false;
  const std::size_t last = std::min(lines.size(), std::size_t{source->line} + context);
  for (std::size_t line = source->line - std::min(context, source->line - 1); line <= last;
       ++line) {
    say("  {}{} | {}",
        context == 0           ? ""
        : line == source->line ? "=> "
                               : "   ",
        line, lines[line - 1]);
  }
  return true;
}

Result<> Prompt::backtrace(const Request& request) {
  if (debugger_.thread().depth() == 0) return std::unexpected(wasm_frame().error());
  return request.count(40).transform(
      [&](std::uint64_t limit) { output_(backtrace_text(session_.frames(), limit)); });
}

Result<> Prompt::move_to_frame(std::uint64_t index) {
  if (!session_.select(index)) return failure("there is no such frame");
  show_frame(index);
  return {};
}

Result<> Prompt::choose_frame(const Request& request) {
  return request.count(session_.selected()).and_then([&](std::uint64_t index) {
    return move_to_frame(index);
  });
}

Result<> Prompt::frame_up(const Request& request) {
  return request.count(1).and_then(
      [&](std::uint64_t count) { return move_to_frame(session_.selected() + count); });
}

Result<> Prompt::frame_down(const Request& request) {
  return request.count(1).and_then(
      [&](std::uint64_t count) { return move_to_frame(session_.selected() - count); });
}

Result<> Prompt::disassemble(const Request& request) {
  const Result<std::uint64_t> context = request.count(10);
  if (!context) return std::unexpected(context.error());
  return wasm_frame().transform([&](const Frame& frame) {
    const std::vector<wasm::ListingLine> lines =
        frame.module->disassembler.function(frame.function->index);
    const std::size_t here = std::ranges::find_if(lines,
                                                  [&](const wasm::ListingLine& line) {
                                                    return line.bytes.contains(frame.offset);
                                                  }) -
                             lines.begin();
    const std::size_t first = here - std::min(here, *context);
    std::vector shown(lines.begin() + first,
                      lines.begin() + here + 1 + std::min(lines.size() - here - 1, *context));
    // Compilers nest blocks hundreds deep, which would push the text off the screen.
    const std::uint32_t margin =
        std::max(std::ranges::min(shown, {}, &wasm::ListingLine::depth).depth, 1U) - 1;
    for (std::size_t index = 0; index < shown.size(); ++index) {
      shown[index].depth -= margin;
      say("{} {}", first + index == here ? "=>" : "  ", format_line(shown[index]));
    }
  });
}

Result<> Prompt::list_source(const Request& request) {
  const Result<std::uint64_t> context = request.count(5);
  if (!context) return std::unexpected(context.error());
  return wasm_frame().and_then([&](const Frame& frame) -> Result<> {
    if (show_source(frame, std::min<std::uint64_t>(*context, UINT32_MAX))) return {};
    const auto source = frame.source();
    return failure(source ? "the text of " + source->file + " is not at hand"
                          : "this instruction has no source line: try disassemble");
  });
}

}  // namespace borescope::replay
