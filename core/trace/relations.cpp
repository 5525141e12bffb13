#include "core/trace/relations.h"

#include <algorithm>
#include <array>
#include <ranges>

namespace borescope::trace {
namespace {

using Subject = Mention::Subject;

bool is_span_of(const Trace& trace, const Mention& mention) {
  const LaneRole role = trace.kind_of(mention.event).role;
  switch (mention.subject) {
    case Subject::kTask:
      return holds_tasks(role);
    case Subject::kJob:
      return role == LaneRole::kCompileJobs;
    case Subject::kPromise:
      return holds_promises(role);
    default:
      return false;
  }
}

class RelationFinder {
 public:
  RelationFinder(const Trace& trace, EventId event)
      : trace_(trace), event_(event), lane_(trace.lane_of(event)), name_(trace.name_of(event)) {}

  Relations find() {
    for (const Mention& mention : trace_.mentions) {
      if (mention.event == event_) own_id(mention.subject) = mention.id;
    }
    for (const Flow& flow : trace_.flows) {
      if (flow.to == event_) cause(flow.from, name_ == "task.run" ? "posted at" : "flows from");
      if (flow.from == event_) effect(flow.to, name_ == "task.post" ? "runs as" : "flows to");
    }
    if (name_ == "task.post") add_poster();
    for (const Mention& mention : trace_.mentions) {
      if (mention.process == lane_.process && mention.event != event_) consider(mention);
    }
    return std::move(relations_);
  }

 private:
  std::uint64_t& own_id(Subject subject) { return ids_[static_cast<std::size_t>(subject)]; }
  void cause(EventId event, std::string_view how) { add(relations_.causes, {event, how}); }
  void effect(EventId event, std::string_view how) { add(relations_.effects, {event, how}); }

  static void add(std::vector<Relation>& list, Relation relation) {
    if (list.size() < Relations::kMostListed &&
        !std::ranges::contains(list, relation.event, &Relation::event)) {
      list.push_back(relation);
    }
  }

  bool encloses(EventId outer, EventId inner) const {
    return trace_.starts[outer] <= trace_.starts[inner] &&
           trace_.end_of(inner) <= trace_.end_of(outer);
  }

  // The innermost slice around a post.
  void add_poster() {
    EventId best = kNone;
    for (const Lane& lane : trace_.lanes) {
      if (lane.thread != lane_.thread || !is_nested(lane.role)) continue;
      for (RowId row = lane.first_row; row < lane.first_row + lane.row_count; ++row) {
        const auto events = std::views::iota(trace_.row_starts[row], trace_.row_starts[row + 1]);
        const EventId around = *std::ranges::partition_point(
            events, [&](EventId event) { return trace_.end_of(event) < trace_.end_of(event_); });
        if (around == trace_.row_starts[row + 1] || around == event_) continue;
        if (encloses(around, event_) && (best == kNone || encloses(best, around))) best = around;
      }
    }
    if (best != kNone) cause(best, "posted by");
  }

  void consider(const Mention& other) {
    const bool is_promise = name_ == "promise";
    const bool same_id = other.id == own_id(other.subject);
    switch (other.subject) {
      case Subject::kTask:
        return same_id ? relate_task(other.event) : relate_post(other.event);
      case Subject::kJob:
        if (same_id && is_span_of(trace_, other)) cause(other.event, "works for");
        if (same_id && name_ == "wasm.job") relate_job_work(other.event);
        return;
      case Subject::kPromise:
        return relate_promise(other);
      case Subject::kParent:
        if (is_promise && other.id == own_id(Subject::kPromise)) effect(other.event, "awaited by");
        return;
      case Subject::kOwner:
        if (is_promise && other.id == own_id(Subject::kPromise)) cause(other.event, "waits for");
        return;
    }
  }

  void relate_task(EventId other) {
    const std::string_view name = trace_.name_of(other);
    if (name == "task.post") {
      cause(other, "posted at");
    } else if (name == "task.run") {
      if (name_ != "task.run") effect(other, "runs as");
    } else if (name_ == "task.post") {
      effect(other, "queued as");
    } else {
      cause(other, "queued as");
    }
  }

  void relate_post(EventId other) {
    if (is_nested(lane_.role) && encloses(event_, other) && trace_.name_of(other) == "task.post" &&
        trace_.lane_of(other).thread == lane_.thread) {
      effect(other, "posts");
    }
  }

  void relate_job_work(EventId other) {
    if (trace_.name_of(other) == "task.run") effect(other, "runs as");
    if (trace_.kind_of(other).role == LaneRole::kNeverRan) effect(other, "waits for");
  }

  void relate_promise(const Mention& other) {
    const bool is_promise = is_span_of(trace_, other);
    if (other.id == own_id(Subject::kPromise)) {
      is_promise ? effect(other.event, "settles") : cause(other.event, "settled by");
    }
    if (is_promise && other.id == own_id(Subject::kParent)) cause(other.event, "waits for");
    if (is_promise && other.id == own_id(Subject::kOwner)) effect(other.event, "awaited by");
  }

  const Trace& trace_;
  EventId event_;
  const Lane& lane_;
  std::string_view name_;
  std::array<std::uint64_t, 5> ids_ = {};
  Relations relations_;
};

}  // namespace

Relations relations_of(const Trace& trace, EventId event) {
  return RelationFinder(trace, event).find();
}

EventId find_span(const Trace& trace, std::string_view pid, Subject subject, std::uint64_t id) {
  for (const Mention& mention : trace.mentions) {
    if (mention.id == id && mention.subject == subject &&
        trace.processes[mention.process].pid == pid && is_span_of(trace, mention)) {
      return mention.event;
    }
  }
  return kNone;
}

}  // namespace borescope::trace
