#include "gui/style/rich_text.h"

#include <QEvent>
#include <ranges>

#include "gui/model/names.h"
#include "gui/style/theme.h"

namespace borescope::gui {

RichText::RichText(const QString& plain) : html_(plain.toHtmlEscaped().replace('\n', "<br>")) {}

RichText RichText::lines(std::string_view text) {
  constexpr int kMostLines = 60;
  QStringList lines;
  for (const auto line : std::views::split(text, '\n')) {
    if (lines.size() == kMostLines) {
      lines.append("…");
      break;
    }
    lines.append(one_line(std::string_view(line)));
  }
  return RichText(lines.join('\n')).wrapped("<span style='white-space:pre-wrap'>", "</span>");
}

RichText RichText::wrapped(const QString& open, const char* close) const {
  RichText text;
  text.html_ = open + html_ + close;
  return text;
}

RichText RichText::bold() const {
  return wrapped("<b>", "</b>");
}

RichText RichText::large() const {
  return wrapped("<big>", "</big>");
}

RichText RichText::code() const {
  const QFont font = code_font();
  return wrapped(QString("<span style='font-family:\"%1\"; font-size:%2px'>")
                     .arg(font.family().toHtmlEscaped(), QString::number(font.pixelSize())),
                 "</span>");
}

RichText RichText::coloured(const QColor& colour) const {
  return wrapped("<span style='color:" + colour.name() + "'>", "</span>");
}

RichText RichText::faint() const {
  return coloured(theme().faint_text);
}

RichText RichText::linked(const QString& target) const {
  return wrapped("<a style='text-decoration:none; color:" + theme().accent.name() + "' href=\"#" +
                     target.toHtmlEscaped() + "\">",
                 "</a>");
}

RichText& RichText::operator+=(const RichText& more) {
  if (std::exchange(in_table_, false)) html_ += "</table>";
  html_ += more.html_;
  in_table_ = more.in_table_;
  return *this;
}

void RichText::add_paragraph(const RichText& text) {
  *this += text.wrapped("<p style='margin:0 0 5px 0'>", "</p>");
}

void RichText::add_heading(const QString& heading) {
  *this += RichText(heading).bold().wrapped("<p style='margin:8px 0 2px 0'>", "</p>");
}

void RichText::add_row(const QString& key, const RichText& value) {
  if (!std::exchange(in_table_, true)) html_ += "<table cellspacing=0>";
  constexpr int kLongestUnbrokenKey = 22;
  html_ += key.size() > kLongestUnbrokenKey ? "<tr><td style='" : "<tr><td style='white-space:pre;";
  html_ += "padding:1px 10px 1px 0'>" + RichText(key).faint().html_ +
           "</td><td style='padding:1px 0'>" + value.html_ + "</td></tr>";
}

void RichText::add_code_line(std::uint32_t number, const RichText& code, bool is_marked) {
  if (!std::exchange(in_table_, true)) html_ += "<table cellspacing=0 width='100%'>";
  const RichText gutter((is_marked ? "▶ " : "") + QString::number(number));
  html_ += is_marked ? "<tr bgcolor='" + theme().tint(theme().danger, 0.14).name() + "'>" : "<tr>";
  html_ += "<td align=right style='white-space:pre; padding:1px 10px 1px 4px'>" +
           gutter.code().coloured(is_marked ? theme().danger : theme().faint_text).html_ +
           "</td><td width='100%' style='padding:1px 0'>" + code.code().html_ + "</td></tr>";
}

QString RichText::html() const {
  return "<html>" + html_ + (in_table_ ? "</table>" : "") + "</html>";
}

RichTextView::RichTextView(std::function<RichText()> compose) : compose_(std::move(compose)) {
  setFrameShape(QFrame::NoFrame);
  setOpenLinks(false);
  document()->setDocumentMargin(10);
  connect(this, &QTextBrowser::anchorClicked, this,
          [this](const QUrl& url) { emit link_chosen(url.fragment()); });
}

void RichTextView::refresh() {
  is_dark_ = theme().is_dark;
  setHtml(compose_().html());
}

void RichTextView::resizeEvent(QResizeEvent* event) {
  QTextBrowser::resizeEvent(event);
  if (follows_width_ && std::exchange(composed_width_, width()) != width()) refresh();
}

void RichTextView::changeEvent(QEvent* event) {
  QTextBrowser::changeEvent(event);
  if (event->type() == QEvent::PaletteChange && is_dark_ != theme().is_dark) refresh();
}

}  // namespace borescope::gui
