// The commands that show frames, values and code.

#include <fmt/ranges.h>

#include <ranges>

#include "core/base/text.h"
#include "core/interp/value_text.h"
#include "core/prompt/prompt.h"
#include "core/replay/numbers.h"
#include "core/replay/state_report.h"

namespace borescope::replay {
namespace {

constexpr std::uint32_t kMostItemsShown = 32;

std::string detailed_text(const interp::Store& store, const interp::Value& value) {
  const bool is_integer = value.type == wasm::kI32 || value.type == wasm::kI64;
  return typed_text(store, value) +
         (is_integer && value.bits > 9 ? fmt::format(" ({:#x})", value.bits) : "");
}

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

void Prompt::show_frame() {
  const interp::Thread& thread = debugger_.thread();
  if (thread.depth() == 0) return;
  const interp::FrameInfo frame = thread.frame(frame_);
  const Symbols& symbols = debugger_.symbols();
  // The trap that ends a run is a step that was taken, and is shown as it was about to be.
  const std::string when = thread.has_ended() ? fmt::format("in step {}", thread.trap()->step)
                                              : fmt::format("step {}", debugger_.step());
  say("{}: {}", frame_ == 0 ? when : fmt::format("frame {}", frame_),
      printable(symbols.describe(*frame.function, frame.offset)));
  if (frame.function->is_host()) return;
  show_source(frame, 0);
  say("  => {}", frame_ == 0 ? effect_text(debugger_.store(), symbols, *thread.preview())
                             : symbols.instruction(*frame.function, frame.offset));
  const std::vector<interp::Value> stack = thread.stack(frame_);
  const std::size_t shown = std::min<std::size_t>(stack.size(), kMostItemsShown);
  say("  stack: [{}{}]", shown < stack.size() ? "..., " : "",
      typed_text(debugger_.store(), std::span(stack).last(shown)));
}

bool Prompt::show_source(const interp::FrameInfo& frame, std::uint32_t context) {
  const auto source = debugger_.symbols().source(*frame.function, frame.offset);
  if (!source) return false;
  const auto [entry, is_new] = sources_.try_emplace(source->file);
  if (is_new) {
    const ModuleSymbols& module = debugger_.symbols().of(*frame.function->instance->module);
    entry->second = printable_lines(module.source_text(source->file).value_or(""));
  }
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
  return request.count(40).transform([&](std::uint64_t limit) {
    output_(backtrace_text(debugger_.thread(), debugger_.symbols(),
                           std::min<std::uint64_t>(limit, UINT32_MAX)));
  });
}

Result<> Prompt::move_to_frame(std::uint64_t index) {
  if (index >= debugger_.thread().depth()) return failure("there is no such frame");
  frame_ = index;
  show_frame();
  return {};
}

Result<> Prompt::choose_frame(const Request& request) {
  return request.count(frame_).and_then([&](std::uint64_t index) { return move_to_frame(index); });
}

Result<> Prompt::frame_up(const Request& request) {
  return request.count(1).and_then(
      [&](std::uint64_t count) { return move_to_frame(frame_ + count); });
}

Result<> Prompt::frame_down(const Request& request) {
  return request.count(1).and_then(
      [&](std::uint64_t count) { return move_to_frame(frame_ - count); });
}

Result<> Prompt::print(const Request& request) {
  // Integers are always shown in hex too.
  const std::string_view text = request.argument.substr(request.argument.starts_with("/x") ? 2 : 0);
  return scope().evaluate(text).transform([&](const interp::Value& value) {
    const interp::Store& store = debugger_.store();
    say("{}", detailed_text(store, value));
    const interp::Reference object = value.reference();
    if (!value.type.is_reference() || object.kind() != interp::Reference::Kind::kObject) return;
    const std::uint32_t count = store.heap().field_count(object);
    for (std::uint32_t index = 0; index < std::min(count, kMostItemsShown); ++index) {
      say("  {} = {}", scope().field_name(object, index),
          detailed_text(store, store.heap().get(object, index)));
    }
    if (count > kMostItemsShown) say("  ... {} in all", count);
  });
}

Result<> Prompt::info(const Request& request) {
  static constexpr std::string_view kTopics[] = {"locals", "stack",       "globals",    "memories",
                                                 "tables", "breakpoints", "watchpoints"};
  const auto* topic = std::ranges::find_if(
      kTopics, [&](std::string_view name) { return name.starts_with(request.argument); });
  if (topic == std::end(kTopics))
    return failure(fmt::format("info knows {}", fmt::join(kTopics, ", ")));
  if (topic->ends_with("points")) {
    list_points();
  } else if (*topic == "locals" || *topic == "stack") {
    const interp::Thread& thread = debugger_.thread();
    if (thread.depth() == 0) return std::unexpected(wasm_frame().error());
    const bool is_stack = *topic == "stack";
    const std::vector<interp::Value> values =
        is_stack ? thread.stack(frame_) : thread.locals(frame_);
    for (std::uint32_t index = 0; index < values.size(); ++index) {
      say("{} = {}", is_stack ? fmt::format("stack[{}]", index) : scope().local_name(index),
          detailed_text(debugger_.store(), values[index]));
    }
    if (values.empty()) say("None.");
  } else if (const interp::Instance* instance = scope().instance()) {
    list_instance(*topic, *instance);
  }
  return {};
}

void Prompt::list_points() {
  for (const StopPoint& point : debugger_.points()) {
    say("{} {}: {}", point.place ? "Watchpoint" : "Breakpoint", point.id, printable(point.label));
  }
  if (debugger_.points().empty()) say("None.");
}

void Prompt::list_instance(std::string_view topic, const interp::Instance& instance) {
  const std::size_t count = topic == "globals"    ? instance.globals.size()
                            : topic == "memories" ? instance.memories.size()
                                                  : instance.tables.size();
  for (std::uint32_t index = 0; index < count; ++index) {
    if (topic == "globals") {
      say("{} = {}", scope().global_name(index),
          detailed_text(debugger_.store(), instance.global_value(index)));
    } else if (topic == "memories") {
      say("memory {}: {:#x} bytes", index, instance.memories[index]->contents.size());
    } else {
      say("table {}: {} of {}", index, instance.tables[index]->size(),
          to_string(instance.module->tables[index].type));
    }
  }
  if (count == 0) say("None.");
}

Result<> Prompt::list_table(const Request& request) {
  const std::string_view first_word = request.argument.substr(0, request.argument.find(' '));
  const Result<std::uint64_t> index = Request{first_word}.count(0);
  const Result<std::uint64_t> first =
      Request{trimmed(request.argument.substr(first_word.size()))}.count(0);
  if (!index || !first) return failure("usage: table [INDEX [FIRST]]");
  const interp::Instance* instance = scope().instance();
  if (instance == nullptr || *index >= instance->tables.size())
    return failure(fmt::format("the module has no table {}", *index));
  const interp::Table& table = *instance->tables[*index];
  if (*first >= table.size())
    return failure(fmt::format("the table has {} elements", table.size()));
  const std::uint64_t end = std::min(table.size(), *first + kMostItemsShown);
  for (std::uint64_t element = *first; element < end; ++element) {
    const interp::Reference item = table.get(element);
    say("[{}] {}", element,
        item.kind() == interp::Reference::Kind::kFunction
            ? printable(debugger_.symbols().name(debugger_.store().functions()[item.payload()]))
            : to_text(debugger_.store(), interp::Value::of(table.type, item)));
  }
  if (end < table.size()) say("... {} in all", table.size());
  return {};
}

Result<> Prompt::disassemble(const Request& request) {
  const Result<std::uint64_t> context = request.count(10);
  if (!context) return std::unexpected(context.error());
  return wasm_frame().transform([&](const interp::FrameInfo& frame) {
    const ModuleSymbols& module = debugger_.symbols().of(*frame.function->instance->module);
    const std::vector<wasm::ListingLine> lines =
        module.disassembler.function(frame.function->index);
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
  return wasm_frame().and_then([&](const interp::FrameInfo& frame) -> Result<> {
    if (show_source(frame, std::min<std::uint64_t>(*context, UINT32_MAX))) return {};
    const auto source = debugger_.symbols().source(*frame.function, frame.offset);
    return failure(source ? "the text of " + source->file + " is not at hand"
                          : "this instruction has no source line: try disassemble");
  });
}

}  // namespace borescope::replay
