#include "gui/timeline/timeline_actions.h"

namespace borescope::gui {
namespace {

std::optional<TimeRange> selected_extent(const Session& session) {
  if (session.range() || session.selection() == kNone) return session.range();
  return session.extent_of(session.selection());
}

void centre_or_fit(TimelineView& view) {
  Session& session = view.session();
  const std::optional<TimeRange> extent = selected_extent(session);
  if (!extent) return;
  const TimeRange before = session.view();
  session.centre_on(extent->middle());
  if (session.view() == before) session.fit(*extent);
  if (!session.range()) session.go_to(session.selection());
}

// The event of `row` nearest to `time`.
EventId nearest_in_row(const Session& session, trace::RowId row, Time time) {
  const Time whole = session.document()->bounds().length();
  for (Time reach = 1; reach / 8 < std::min(whole, trace::kMaxTime / 8); reach *= 8) {
    const EventId event = session.index()->event_near(row, time, reach);
    if (event != kNone) return event;
  }
  return kNone;
}

void go_to_neighbour(TimelineView& view, int direction) {
  Session& session = view.session();
  const trace::Trace& trace = session.trace();
  const EventId selection = session.selection();
  const TrackId track = view.current_track();
  if (selection != kNone && (track == kNone || view.tracks().track_of(selection) == track)) {
    const trace::RowId row = trace.row_of(selection);
    for (EventId event = selection + direction;
         event >= trace.row_starts[row] && event < trace.row_starts[row + 1]; event += direction) {
      if (session.index()->includes(event)) return session.go_to(event);
    }
    return;
  }
  for (const TrackId id : view.tracks().shown()) {
    const Track& candidate = view.tracks()[id];
    if (track != kNone && candidate.top < view.tracks()[track].top) continue;
    if (candidate.type != Track::Type::kLane) continue;
    const trace::Lane& lane = trace.lanes[candidate.subject];
    if (lane.row_count == 0) continue;
    return session.go_to(nearest_in_row(session, lane.first_row, session.view().from));
  }
}

void go_to_row(Session& session, int direction) {
  const EventId selection = session.selection();
  if (selection == kNone) return;
  const trace::Lane& lane = session.trace().lane_of(selection);
  const trace::RowId row = session.trace().row_of(selection) + direction;
  if (row < lane.first_row || row >= lane.first_row + lane.row_count) return;
  session.go_to(nearest_in_row(session, row, session.extent_of(selection).middle()));
}

void follow(Session& session, const std::vector<trace::Relation>& relations) {
  if (!relations.empty()) session.go_to(relations.front().event);
}

void go_to_track(TimelineView& view, int direction) {
  const std::vector<TrackId>& shown = view.tracks().shown();
  if (shown.empty()) return;
  const auto current = std::ranges::find(shown, view.current_track());
  const auto place = current == shown.end() ? 0 : current - shown.begin() + direction;
  view.set_current_track(shown[std::clamp<std::ptrdiff_t>(place, 0, std::ssize(shown) - 1)]);
}

void change_current_track(TimelineView& view, const std::function<void(Track&)>& change) {
  const TrackId id = view.current_track();
  if (id == kNone) return;
  view.change_tracks([&](TrackList& tracks) { change(tracks[id]); });
  if (view.tracks()[id].shown) view.set_current_track(id);
}

void fold_all(TimelineView& view, bool folded) {
  view.change_tracks([&](TrackList& tracks) {
    for (TrackId id = 0; id < tracks.size(); ++id)
      tracks[id].folded = folded && tracks[id].can_fold;
  });
}

class ActionList {
 public:
  ActionList(TimelineView& view, QMenu& menu) : view_(view), menu_(menu) {}

  QAction* add(const char* text, const char* key, const std::function<void()>& run) {
    QAction* action = menu_.addAction(text, QKeySequence(key), &view_, run);
    action->setEnabled(false);
    Session* session = &view_.session();
    QObject::connect(session, &Session::document_changed, action,
                     [=] { action->setEnabled(session->document() != nullptr); });
    return action;
  }

  // For keys that other widgets need too. These also make up the timeline's context menu.
  void add_local(const char* text, const char* key, const std::function<void()>& run) {
    QAction* action = add(text, key, run);
    action->setShortcutContext(Qt::WidgetShortcut);
    view_.addAction(action);
  }

 private:
  TimelineView& view_;
  QMenu& menu_;
};

}  // namespace

void add_timeline_actions(TimelineView& view, QMenu& go_menu, QMenu& track_menu) {
  Session& session = view.session();
  ActionList actions(view, go_menu);
  constexpr double kStepSeconds = 0.15;
  actions.add("Zoom &In", "W", [&] { view.move_by_key(Qt::Key_W, kStepSeconds); });
  actions.add("Zoom &Out", "S", [&] { view.move_by_key(Qt::Key_S, kStepSeconds); });
  actions.add("Pan &Left", "A", [&] { view.move_by_key(Qt::Key_A, kStepSeconds); });
  actions.add("Pan &Right", "D", [&] { view.move_by_key(Qt::Key_D, kStepSeconds); });
  actions.add("&Whole Trace", "0", [&] { session.set_view(session.document()->bounds()); });
  view.addAction(actions.add("Centre, Then &Fit Selection", "F", [&] { centre_or_fit(view); }));
  go_menu.addSeparator();
  actions.add("Previous Event", ",", [&] { go_to_neighbour(view, -1); });
  actions.add("Next Event", ".", [&] { go_to_neighbour(view, 1); });
  actions.add_local("Event Above", "Shift+Up", [&] { go_to_row(session, -1); });
  actions.add_local("Event Below", "Shift+Down", [&] { go_to_row(session, 1); });
  view.addAction(
      actions.add("Go to &Cause", "[", [&] { follow(session, session.relations().causes); }));
  view.addAction(
      actions.add("Go to &Effect", "]", [&] { follow(session, session.relations().effects); }));
  actions.add_local("Open Selection", "Return", [&] { session.activate_selection(); });
  go_menu.addSeparator();
  view.addAction(actions.add("Select as Ra&nge", "R", [&] {
    const EventId selection = session.selection();
    session.set_range(selection == kNone ? session.view() : session.extent_of(selection));
  }));
  view.addAction(actions.add("&Mark or Unmark", "M", [&] {
    if (const auto extent = selected_extent(session)) session.toggle_mark(*extent);
  }));
  actions.add_local("Clear &Selection", "Esc", [&] {
    if (!session.range() && session.selection() == kNone) session.search({});
    session.set_range(std::nullopt);
    session.select(kNone);
  });

  ActionList track_actions(view, track_menu);
  track_actions.add_local("Previous Track", "Up", [&] { go_to_track(view, -1); });
  track_actions.add_local("Next Track", "Down", [&] { go_to_track(view, 1); });
  track_actions.add_local("Fold Track", "Left", [&] {
    change_current_track(view, [](Track& track) { track.folded = track.can_fold; });
  });
  track_actions.add_local("Unfold Track", "Right", [&] {
    change_current_track(view, [](Track& track) { track.folded = false; });
  });
  track_actions.add_local("&Pin or Unpin Track", "P", [&] {
    change_current_track(view, [](Track& track) { track.pinned = !track.pinned; });
  });
  track_actions.add_local("Fold All", "Shift+Left", [&] { fold_all(view, true); });
  track_actions.add_local("Unfold All", "Shift+Right", [&] { fold_all(view, false); });
}

}  // namespace borescope::gui
