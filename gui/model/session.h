#pragma once

#include <QObject>
#include <optional>

#include "core/trace/relations.h"
#include "gui/model/background_job.h"
#include "gui/model/document.h"

namespace borescope::gui {

using SharedIndex = std::shared_ptr<const trace::TimeIndex>;

// The events that a search found.
struct Matches {
  SharedIndex index;
  std::vector<EventId> by_time;
};

// What the user is looking at. Views change it and follow its signals; none knows another.
class Session : public QObject {
  Q_OBJECT

 public:
  // Null when nothing is open. Everything below needs a document.
  const std::shared_ptr<const Document>& document() const { return document_; }
  const trace::Trace& trace() const { return document_->trace; }
  void set_document(std::shared_ptr<const Document> document);

  TimeRange view() const { return view_; }
  // Moves and shrinks `view` as far as needed to stay inside the trace.
  void set_view(TimeRange view);
  void zoom(double factor, Time anchor);
  void pan(double share_of_view);
  void centre_on(Time time);
  void fit(TimeRange range);

  EventId selection() const { return selection_; }
  const trace::Relations& relations() const { return relations_; }
  TimeRange extent_of(EventId event) const;
  void select(EventId event);
  // Selects `event` and brings it into view.
  void go_to(EventId event);
  // Emits event_activated() for the selection, as a double click does.
  void activate_selection();

  std::optional<TimeRange> range() const { return range_; }
  void set_range(std::optional<TimeRange> range);

  const std::vector<TimeRange>& marks() const { return marks_; }
  void toggle_mark(TimeRange mark);

  // A moment that the timeline marks and keeps in view, for the stepper.
  std::optional<Time> playhead() const { return playhead_; }
  void set_playhead(std::optional<Time> time, const QString& label = {});
  const QString& playhead_label() const { return playhead_label_; }

  // The events of the categories that are shown. It keeps the document alive.
  const SharedIndex& index() const { return index_; }
  bool is_hidden(trace::CategoryId category) const { return hidden_[category]; }
  const std::vector<bool>& hidden_categories() const { return hidden_; }
  void set_hidden_categories(std::vector<bool> hidden);

  // Null unless a search has finished.
  const std::shared_ptr<const Matches>& matches() const { return matches_; }
  bool is_searching() const { return search_job_.is_running(); }
  void search(const QString& text);
  // The place of the selection in `by_time`, if it is a match.
  std::optional<std::size_t> match_position() const;
  void go_to_match(bool forwards);

 signals:
  void document_changed();
  void view_changed();
  void selection_changed();
  void reveal_requested(borescope::trace::EventId event);
  void event_activated(borescope::trace::EventId event);
  void range_changed();
  void markers_changed();
  void filter_changed();
  void matches_changed();

 private:
  std::size_t matches_before(EventId event) const;

  std::shared_ptr<const Document> document_;
  TimeRange view_;
  EventId selection_ = kNone;
  trace::Relations relations_;
  std::optional<TimeRange> range_;
  std::vector<TimeRange> marks_;
  std::optional<Time> playhead_;
  QString playhead_label_;
  std::vector<bool> hidden_;
  SharedIndex index_;
  QString search_text_;
  std::shared_ptr<const Matches> matches_;
  BackgroundJob filter_job_;
  BackgroundJob search_job_;
};

}  // namespace borescope::gui
