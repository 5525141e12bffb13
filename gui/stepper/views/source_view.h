#pragma once

#include "gui/stepper/model/stepper.h"
#include "gui/stepper/views/line_view.h"

namespace borescope::gui {

// The source file that the cursor's instruction came from.
class SourceView : public LineView {
 public:
  explicit SourceView(Stepper& stepper);

  // Where to look, by file name alone, for a file that its module cannot find.
  void set_spare_folder(const QString& folder) { spare_folder_ = folder.toStdString(); }
  // Called when another file is shown, or none. It may not have been found.
  std::function<void(const QString& file, bool is_found)> on_file_changed;

  int row_count() const override { return static_cast<int>(lines_.size()); }
  QString row_text(int row) const override;
  Arrow arrow_at(int row) const override;
  bool has_breakpoint(int row) const override { return breakpoint_rows_.contains(row); }
  // Where a byte of a row begins, in the viewport.
  QPoint point_of(int row, std::size_t byte) const;

 private:
  bool viewportEvent(QEvent* event) override;
  void paint_row(QPainter& painter, int row, const QRect& rect) const override;
  void choose_row(int row) override;
  void toggle_breakpoint() override { stepper_.toggle_breakpoint(); }

  void follow_cursor();
  void show_file(const ListedModule* module, std::string file, std::optional<std::string> text);
  void find_marks();
  qreal text_margin() const;
  QString value_at(QPoint point) const;
  std::optional<wasm::SourceLocation> place_in_file(const Site& site) const;

  Stepper& stepper_;
  BackgroundJob job_;
  std::string spare_folder_;
  const ListedModule* module_ = nullptr;
  std::string file_;
  std::string text_;
  std::vector<std::string_view> lines_;
  std::vector<bool> has_code_;
  QSet<int> breakpoint_rows_;
  std::optional<wasm::SourceLocation> arrow_;
};

}  // namespace borescope::gui
