#pragma once

#include <memory>

#include "core/debug/values/expression.h"

namespace borescope::replay {

// One call of a function, for as long as it lasts.
struct Activation {
  // `frame` counts from the innermost.
  static Activation of(const interp::Thread& thread, std::uint32_t frame) {
    const interp::FrameInfo info = thread.frame(frame);
    return {thread.depth() - frame, info.first_step, info.function->is_host()};
  }
  // Its frame now. Empty before the call and after it.
  std::optional<std::uint32_t> find(const interp::Thread& thread) const {
    const auto is_at = [&](std::uint32_t frame) {
      const interp::FrameInfo info = thread.frame(frame);
      return info.first_step == first_step && info.function->is_host() == is_of_host;
    };
    if (depth == 0) return std::nullopt;
    if (depth <= thread.depth() && is_at(thread.depth() - depth)) return thread.depth() - depth;
    for (std::uint32_t frame = 0; thread.has_moved_frames() && frame < thread.depth(); ++frame) {
      if (is_at(frame)) return frame;
    }
    return std::nullopt;
  }
  bool operator==(const Activation&) const = default;

  std::uint32_t depth = 0;  // From the bottom, which is 1.
  std::uint64_t first_step = 0;
  bool is_of_host = false;  // Wasm that the host calls back begins at the same step.
};

// A breakpoint, which has locations; a watchpoint, which has a place; or a catchpoint for throws.
struct StopPoint {
  struct Condition {
    Result<Expression> expression;
    const dwarf::Block* block = nullptr;
  };

  // Of a breakpoint. It fails, and changes nothing, if the text means nothing at any location.
  // An empty one removes the condition.
  Result<> set_condition(std::string_view text, const Symbols& symbols);
  // Of a watchpoint, whose names are those that `frame` sees.
  Result<> set_condition(std::string_view text, CodeScope scope, Activation frame);
  bool is_for_throws() const { return !place && locations.empty(); }
  // "Breakpoint"
  std::string_view kind() const;
  // Its label and its condition.
  std::string describe() const;

  std::uint32_t id = 0;
  std::string label;
  std::vector<interp::CodeLocation> locations;
  std::optional<interp::Place> place;
  std::string function;          // As it was typed, for a breakpoint on one.
  std::optional<Datum> watched;  // If the place was named in the source language.
  bool is_temporary = false;
  std::uint64_t hits_to_ignore = 0;  // The next ones, in either direction.
  // A breakpoint that has one logs it and does not stop. {EXPRESSION} stands for that value.
  std::string message;

  std::string condition_text;
  std::shared_ptr<const std::vector<Condition>> conditions;  // By location, or just the one.
  Activation condition_frame;                                // Of a watchpoint.
};

// A plain value, so that a front end can edit its copy while a movement uses another.
class StopPoints {
 public:
  const std::vector<StopPoint>& all() const { return points_; }
  StopPoint* find(std::uint64_t id);
  const StopPoint* find(std::uint64_t id) const;
  bool breaks_at(interp::CodeLocation location) const;
  bool watches(const interp::Place& place) const;

  // Gives it an id, which it returns.
  std::uint32_t add(StopPoint point);
  // Removes those that overlap the place, or else adds one.
  void toggle_watchpoint(const interp::Place& place, std::string label);
  bool remove(std::uint64_t id);
  bool remove_if(const std::function<bool(const StopPoint&)>& is_unwanted);
  void clear() { points_.clear(); }
  // For the same program, opened again. Both have the same modules, in the same order.
  void move_to(const Symbols& before, const Symbols& after);

 private:
  std::vector<StopPoint> points_;
  std::uint32_t last_id_ = 0;
};

}  // namespace borescope::replay
