#include "core/debug/frames.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/debug/source_files.h"

namespace borescope::replay {
namespace {

constexpr std::size_t kLongestCycle = 32;
// A shorter recursion is shown whole.
constexpr std::size_t kLeastRounds = 5;
constexpr std::size_t kMostLibraryFrames = 200;

bool is_same_call(const Frame& one, const Frame& other) {
  return one.function == other.function && one.offset == other.offset && one.block == other.block;
}

// The length of a cycle of calls that starts here, and how many whole rounds it makes.
std::pair<std::size_t, std::size_t> find_cycle(std::span<const Frame> frames) {
  for (std::size_t length = 1; length <= kLongestCycle; ++length) {
    std::size_t end = length;
    while (end < frames.size() && is_same_call(frames[end], frames[end - length])) ++end;
    if (end <= frames.size() && end / length >= kLeastRounds) return {length, end / length};
  }
  return {1, 1};
}

}  // namespace

std::string Frame::name() const {
  if (module == nullptr) return function->host_name;
  // Clang renames `main`, and a module may have lost its name section.
  const std::string_view given = module->names.find(wasm::NameKind::kFunction, function->index);
  const bool prefers_dwarf = block != nullptr && !routine()->name.empty() &&
                             (is_inlined() || given.empty() || routine()->name == "main");
  return prefers_dwarf ? routine()->name : module->names.function(function->index);
}

std::optional<wasm::SourceLocation> Frame::source() const {
  if (module == nullptr) return std::nullopt;
  if (callee == nullptr) return module->lines.find(offset);
  if (callee->call_line == 0) return std::nullopt;
  return wasm::SourceLocation{callee->call_file, callee->call_line, callee->call_column};
}

std::string Frame::describe() const {
  if (module == nullptr) return name() + " in the host";
  const std::optional<wasm::SourceLocation> place = source();
  return fmt::format("{}{} at {:#x}{}", name(), is_inlined() ? ", inlined" : "", offset,
                     place ? " (" + to_string(*place) + ")" : "");
}

bool Frame::is_giving_up() const {
  constexpr std::string_view kWholeNames[] = {"abort", "__assert_fail", "rust_panic",
                                              "rust_begin_unwind"};
  constexpr std::string_view kBeginnings[] = {
      "std::panicking::", "core::panicking::", "std::sys::",    "std::process::abort",
      "__rustc::",        "__rust_",           "panic_abort::", "__cxa_",
      "_Unwind_",         "std::terminate"};
  const std::string text = name();
  const bool is_of_core = text.starts_with("core::") || text.starts_with("alloc::");
  return std::ranges::contains(kWholeNames, text) ||
         (is_of_core && (text.contains("_fail") || text.contains("panic"))) ||
         std::ranges::any_of(kBeginnings, [&](auto start) { return text.starts_with(start); });
}

std::vector<Frame> frames_of(const interp::Thread& thread, const Symbols& symbols,
                             std::uint32_t most) {
  std::vector<Frame> frames;
  for (std::uint32_t index = 0; index < std::min(thread.depth(), most); ++index) {
    const interp::FrameInfo info = thread.frame(index);
    Frame frame{index, info.function, info.offset};
    if (!info.function->is_host()) {
      frame.module = &symbols.of(*info.function->instance->module);
      frame.block = frame.module->debug_info().block_at(info.offset);
    }
    for (frames.push_back(frame); frame.is_inlined(); frames.push_back(frame)) {
      frame.callee = frame.routine();
      frame.block = frame.callee->parent;
    }
  }
  return frames;
}

std::size_t find_users_frame(std::span<const Frame> frames) {
  frames = frames.first(std::min(frames.size(), kMostLibraryFrames));
  auto found = std::ranges::find_if(frames, [](const Frame& frame) {
    const std::optional<wasm::SourceLocation> place = frame.source();
    return place && !is_library_file(place->file);
  });
  if (found == frames.end()) {
    found = std::ranges::find_if(frames, [](const Frame& frame) {
      return frame.module != nullptr && !frame.source() && !frame.is_giving_up();
    });
  }
  return found == frames.end() ? 0 : found - frames.begin();
}

std::string backtrace_text(std::span<const Frame> frames, std::uint64_t limit) {
  struct Line {
    std::size_t first = 0;
    std::size_t count = 1;
    std::size_t cycle = 0;  // Of a line that stands for a recursion.
  };
  std::vector<Line> lines;
  for (std::size_t index = 0; index < frames.size();) {
    const auto [length, rounds] = find_cycle(frames.subspan(index));
    for (std::size_t shown = 0; shown < length; ++shown) lines.push_back({index + shown});
    if (rounds > 1) lines.push_back({index + length, (rounds - 1) * length, length});
    index += rounds * length;
  }
  std::string text;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const auto [first, count, cycle] = lines[index];
    if (lines.size() > limit && index == limit - limit / 4) {
      index += lines.size() - limit - 1;
      text +=
          fmt::format("    ... {} more frames\n", lines[index].first + lines[index].count - first);
    } else if (cycle == 0) {
      text += fmt::format("#{:<2} {}\n", first, printable(frames[first].describe()));
    } else {
      text += fmt::format(
          "    ... {} {} more times, to #{}\n",
          cycle == 1 ? "that call repeats" : fmt::format("those {} calls repeat", cycle),
          count / cycle, first + count - 1);
    }
  }
  return text;
}

}  // namespace borescope::replay
