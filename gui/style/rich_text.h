#pragma once

#include <QColor>
#include <QString>
#include <QTextBrowser>
#include <functional>

namespace borescope::gui {

// Markup that is safe to show. Every string that goes in is escaped, so text from a trace can never
// become a tag, a link or an image.
class RichText {
 public:
  RichText() = default;
  RichText(const QString& plain);  // Implicit, since plain text is always safe.
  RichText(const char* plain) : RichText(QString(plain)) {}

  // Several lines from a trace, with control characters escaped and great lengths cut.
  static RichText lines(std::string_view text);

  RichText bold() const;
  RichText large() const;
  RichText code() const;
  RichText coloured(const QColor& colour) const;
  RichText faint() const;
  RichText linked(const QString& target) const;

  RichText& operator+=(const RichText& more);
  friend RichText operator+(RichText text, const RichText& more) { return text += more; }

  void add_paragraph(const RichText& text);
  void add_heading(const QString& heading);
  // Consecutive rows share their columns.
  void add_row(const QString& key, const RichText& value);
  void add_code_line(std::uint32_t number, const RichText& code, bool is_marked);

  QString html() const;

 private:
  RichText wrapped(const QString& open, const char* close) const;

  QString html_;
  bool in_table_ = false;
};

// Shows the text that `compose` returns, and asks again when the theme changes.
class RichTextView : public QTextBrowser {
  Q_OBJECT

 public:
  explicit RichTextView(std::function<RichText()> compose);
  void refresh();
  // For text that is composed to fit.
  void follow_width() { follows_width_ = true; }

 signals:
  void link_chosen(const QString& target);

 protected:
  void changeEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  std::function<RichText()> compose_;
  bool is_dark_ = false;
  bool follows_width_ = false;
  int composed_width_ = 0;
};

}  // namespace borescope::gui
