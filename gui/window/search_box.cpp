#include "gui/window/search_box.h"

#include <QBoxLayout>
#include <QKeyEvent>

#include "gui/model/names.h"

namespace borescope::gui {

SearchBox::SearchBox(Session& session) : session_(session) {
  edit_->setObjectName("search");
  edit_->setAccessibleName("Search");
  edit_->setPlaceholderText("Search names and arguments   /");
  edit_->setClearButtonEnabled(true);
  edit_->setFixedWidth(fontMetrics().horizontalAdvance('0') * 36);
  count_->setObjectName("match-count");
  count_->setForegroundRole(QPalette::PlaceholderText);
  // A menu bar places its corner once, so this must not grow.
  count_->setFixedWidth(fontMetrics().horizontalAdvance("00,000,000 of 00,000,000"));
  count_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 2, 4, 2);
  layout->addWidget(count_);
  layout->addWidget(edit_);
  setEnabled(false);

  pause_.setSingleShot(true);
  pause_.setInterval(150);
  connect(edit_, &QLineEdit::textEdited, &pause_, qOverload<>(&QTimer::start));
  connect(&pause_, &QTimer::timeout, this, [this] { search_now(edit_->text()); });
  connect(&session, &Session::matches_changed, this, &SearchBox::follow_matches);
  connect(&session, &Session::selection_changed, this, &SearchBox::show_count);
  connect(&session, &Session::document_changed, this, [this] {
    pause_.stop();
    setEnabled(session_.document() != nullptr);
    follow_matches();
  });
}

void SearchBox::begin() {
  edit_->setFocus();
  edit_->selectAll();
}

void SearchBox::search_now(const QString& text) {
  pause_.stop();
  if (edit_->text() != text) edit_->setText(text);
  session_.search(text);
  show_count();
}

void SearchBox::follow_matches() {
  if (!session_.matches() && !pause_.isActive()) edit_->clear();
  if (const auto forwards = std::exchange(step_when_found_, {})) session_.go_to_match(*forwards);
  show_count();
}

void SearchBox::show_count() {
  const std::shared_ptr<const Matches>& matches = session_.matches();
  if (session_.is_searching()) {
    count_->setText("Searching…");
  } else if (!matches) {
    count_->clear();
  } else if (const auto position = session_.match_position()) {
    count_->setText(count_text(*position + 1) + " of " + count_text(matches->by_time.size()));
  } else {
    count_->setText(counted_text(matches->by_time.size(), "match", "matches"));
  }
}

void SearchBox::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Escape) {
    search_now({});
    emit dismissed();
  } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
    const bool forwards = !(event->modifiers() & Qt::ShiftModifier);
    if (pause_.isActive()) search_now(edit_->text());
    if (session_.is_searching()) {
      step_when_found_ = forwards;
    } else {
      session_.go_to_match(forwards);
    }
  } else {
    QWidget::keyPressEvent(event);
  }
}

}  // namespace borescope::gui
