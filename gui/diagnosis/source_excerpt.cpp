#include "gui/diagnosis/source_excerpt.h"

#include "gui/model/names.h"
#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

RichText code(QString text) {
  return RichText::lines(text.replace('\t', "  ").remove('\r').toStdString());
}

QString cut_to(QString line, int columns) {
  line.replace('\t', "  ");
  return line.size() <= columns ? line : line.left(std::max(columns - 1, 0)) + "…";
}

RichText with_word_marked(const QString& line, qsizetype column) {
  qsizetype end = column;
  while (end < line.size() &&
         (line[end].isLetterOrNumber() || line[end] == '_' || line[end] == '$')) {
    ++end;
  }
  return code(line.left(column)) +
         code(line.mid(column, end - column)).bold().coloured(theme().danger) + code(line.mid(end));
}

}  // namespace

RichText source_excerpt(const diagnose::Location& location, const std::string& folder,
                        int columns) {
  RichText text;
  text.add_paragraph(RichText(short_path(location.file, folder)).bold() +
                     RichText(QString(":%1:%2").arg(location.line).arg(location.column)).faint());
  if (location.excerpt_line == 0) {
    text.add_paragraph(RichText("The trace does not hold this source.").faint());
    return text;
  }
  QString excerpt = QString::fromStdString(location.excerpt);
  if (excerpt.endsWith('\n')) excerpt.chop(1);
  std::uint32_t number = location.excerpt_line;
  for (const QString& line : excerpt.split('\n')) {
    const bool is_marked = number == location.line;
    const qsizetype column =
        std::clamp<qsizetype>(qsizetype{location.column} - location.excerpt_column, 0, line.size());
    text.add_code_line(number++,
                       is_marked ? with_word_marked(line, column) : code(cut_to(line, columns)),
                       is_marked);
  }
  return text;
}

}  // namespace borescope::gui
