#include "gui/model/session.h"

#include "core/trace/search.h"

namespace borescope::gui {
namespace {

constexpr Time kShortestView = 200;

SharedIndex index_of(const std::shared_ptr<const Document>& document, std::vector<bool> included) {
  return {new trace::TimeIndex(document->trace, std::move(included)),
          [document](const trace::TimeIndex* index) { delete index; }};
}

}  // namespace

void Session::set_document(std::shared_ptr<const Document> document) {
  filter_job_.cancel();
  search_job_.cancel();
  document_ = std::move(document);
  view_ = document_ ? document_->bounds() : TimeRange();
  selection_ = kNone;
  relations_ = {};
  range_.reset();
  marks_.clear();
  playhead_.reset();
  hidden_.assign(document_ ? trace().categories.size() : 0, false);
  index_ = document_ ? SharedIndex(document_, &document_->index) : nullptr;
  search_text_.clear();
  matches_.reset();
  emit document_changed();
}

void Session::set_view(TimeRange view) {
  const TimeRange bounds = document_->bounds();
  const Time length = std::clamp(view.length(), kShortestView, bounds.length());
  const Time from = std::clamp(view.middle() - length / 2, bounds.from, bounds.to - length);
  if (TimeRange{from, from + length} == view_) return;
  view_ = {from, from + length};
  emit view_changed();
}

void Session::zoom(double factor, Time anchor) {
  const TimeRange bounds = document_->bounds();
  const auto length = static_cast<double>(view_.length());
  const double wanted = std::clamp<double>(length * factor, kShortestView, bounds.length());
  const auto before = static_cast<Time>(static_cast<double>(anchor - view_.from) * wanted / length);

  const Time new_length = std::min(static_cast<Time>(wanted), bounds.length());
  const Time from =
      std::min(anchor - std::min(before, anchor - bounds.from), bounds.to - new_length);
  set_view({from, from + new_length});
}

void Session::pan(double share_of_view) {
  const TimeRange bounds = document_->bounds();
  const auto shift =
      static_cast<Time>(std::clamp<double>(share_of_view * static_cast<double>(view_.length()),
                                           bounds.from - view_.from, bounds.to - view_.to));
  set_view({view_.from + shift, view_.to + shift});
}

void Session::centre_on(Time time) {
  set_view({time - view_.length() / 2, time - view_.length() / 2 + view_.length()});
}

void Session::fit(TimeRange range) {
  const Time margin = std::min(range.length() / 8, trace::kMaxTime / 16);
  set_view({range.from - margin, range.to + margin});
}

TimeRange Session::extent_of(EventId event) const {
  return {trace().starts[event], trace().end_of(event)};
}

void Session::select(EventId event) {
  if (event == selection_) return;
  selection_ = event;
  relations_ = event == kNone ? trace::Relations() : trace::relations_of(trace(), event);
  emit selection_changed();
}

void Session::go_to(EventId event) {
  if (event == kNone) return;
  select(event);
  const TimeRange extent = extent_of(event);
  if (extent.to < view_.from || extent.from > view_.to) centre_on(extent.from);
  emit reveal_requested(event);
}

void Session::activate_selection() {
  if (selection_ != kNone) emit event_activated(selection_);
}

void Session::set_range(std::optional<TimeRange> range) {
  if (range == range_) return;
  range_ = range;
  emit range_changed();
}

void Session::toggle_mark(TimeRange mark) {
  if (std::erase(marks_, mark) == 0) marks_.push_back(mark);
  emit markers_changed();
}

void Session::set_playhead(std::optional<Time> time, const QString& label) {
  if (!document_) return;
  playhead_ = time;
  playhead_label_ = label;
  if (time && !view_.contains(*time)) centre_on(*time);
  emit markers_changed();
}

void Session::set_hidden_categories(std::vector<bool> hidden) {
  hidden_ = std::move(hidden);
  filter_job_.start([this, document = document_, hidden = hidden_](trace::Progress&) {
    SharedIndex index(document, &document->index);
    if (std::ranges::contains(hidden, true)) {
      std::vector<bool> included(document->trace.size());
      for (EventId event = 0; event < included.size(); ++event) {
        included[event] = !hidden[document->trace.kind_of(event).category];
      }
      index = index_of(document, std::move(included));
    }
    return [this, index] {
      index_ = index;
      if (selection_ != kNone && !index_->includes(selection_)) select(kNone);
      emit filter_changed();
      if (!search_text_.isEmpty()) search(search_text_);
    };
  });
}

void Session::search(const QString& text) {
  search_text_ = text;
  if (text.isEmpty()) {
    search_job_.cancel();
    matches_.reset();
    emit matches_changed();
    return;
  }
  search_job_.start([this, document = document_, index = index_,
                     needle = text.toStdString()](trace::Progress& progress) {
    std::vector<bool> found = trace::search(document->trace, *index, needle, progress);
    std::vector<trace::KeyedEvent> ordered;
    for (EventId event = 0; event < found.size() && !progress.cancelled; ++event) {
      if (found[event]) ordered.push_back({document->trace.starts[event], event});
    }
    trace::sort_by_key(ordered, progress);
    auto matches = std::make_shared<Matches>();
    if (!progress.cancelled) matches->index = index_of(document, std::move(found));
    for (const trace::KeyedEvent& match : ordered) matches->by_time.push_back(match.event);
    return [this, matches] {
      matches_ = matches;
      emit matches_changed();
    };
  });
}

std::size_t Session::matches_before(EventId event) const {
  const auto key = [&](EventId match) { return std::pair(trace().starts[match], match); };
  return std::ranges::lower_bound(matches_->by_time, key(event), {}, key) -
         matches_->by_time.begin();
}

std::optional<std::size_t> Session::match_position() const {
  if (!matches_ || selection_ == kNone || !matches_->index->includes(selection_)) return {};
  return matches_before(selection_);
}

void Session::go_to_match(bool forwards) {
  if (!matches_ || matches_->by_time.empty()) return;
  const std::size_t count = matches_->by_time.size();
  const std::size_t here = selection_ == kNone ? 0 : matches_before(selection_);
  const std::size_t next = forwards ? here + (match_position() ? 1 : 0) : here + count - 1;
  go_to(matches_->by_time[next % count]);
}

}  // namespace borescope::gui
