#pragma once

#include "gui/stepper/model/listing.h"
#include "gui/stepper/model/stepper.h"
#include "gui/stepper/views/line_view.h"

namespace borescope::gui {

// The instructions of the function that holds the cursor.
class CodeView : public LineView {
 public:
  explicit CodeView(Stepper& stepper);

  // Null until the first has been made.
  const Listing* listing() const { return listing_.get(); }
  int row_count() const override;
  QString row_text(int row) const override;
  Arrow arrow_at(int row) const override;
  bool has_breakpoint(int row) const override;

 private:
  void paint_row(QPainter& painter, int row, const QRect& rect) const override;
  void paint_over(QPainter& painter) const override;
  void choose_row(int row) override;
  void toggle_breakpoint() override { stepper_.toggle_breakpoint(); }
  void activate_row(int row) override;

  void follow_cursor();
  void show_listing(std::shared_ptr<const Listing> listing);
  void paint_bytes(QPainter& painter, int row, const QRect& rect) const;
  QString targets_text(int row) const;
  qreal text_x(std::uint32_t depth) const;

  Stepper& stepper_;
  std::shared_ptr<const Listing> listing_;
  std::deque<std::shared_ptr<const Listing>> recent_;
  BackgroundJob job_;
  int offset_digits_ = 0;
};

}  // namespace borescope::gui
