#include "gui/window/guides.h"

#include <QFileInfo>
#include <QMenu>
#include <QSettings>

#include "gui/model/names.h"

namespace borescope::gui {

QStringList recent_files() {
  return QSettings().value("recent_files").toStringList();
}

void remember_file(const QString& path) {
  constexpr int kMostFiles = 8;
  QStringList files = recent_files();
  files.removeAll(path);
  files.prepend(path);
  QSettings().setValue("recent_files", files.mid(0, kMostFiles));
}

RichText start_guide() {
  RichText text;
  text.add_paragraph(RichText("Borescope").bold().large());
  text.add_paragraph(
      RichText("See what V8 did, why a promise hung, and the Wasm that ran.\n").faint());
  text.add_row("Ctrl+O", RichText("Open a trace or a Wasm module").linked("open") +
                             ", or drop one on this window");
  text.add_row("Ctrl+Shift+R",
               RichText("Record a program").linked("record") + " and open its trace");
  text.add_heading("From a terminal");
  text.add_paragraph(
      RichText("borescope run -o trace.json app.js\nborescope view trace.json").code());
  text.add_paragraph(
      RichText("Trace Event JSON from Chrome, Node, Bazel and other producers opens too.").faint());
  const QStringList files = recent_files();
  if (!files.isEmpty()) text.add_heading("Recent");
  for (int number = 0; number < files.size(); ++number) {
    const QFileInfo file(files[number]);
    text.add_paragraph(
        RichText(one_line(file.fileName().toStdString())).linked(QString::number(number)) + " " +
        RichText(one_line(file.path().toStdString())).faint());
  }
  return text;
}

RichText key_guide(const QMenuBar& menus) {
  RichText text;
  text.add_heading("Mouse and touchpad");
  text.add_row("Ctrl+wheel, pinch", "Zoom");
  text.add_row("Shift+drag", "Pan");
  text.add_row("Shift+wheel", "Pan, as a sideways swipe does");
  text.add_row("Drag", "Select a range");
  text.add_row("Double click", "Open a Wasm call in the stepper");
  for (const QAction* title : menus.actions()) {
    text.add_heading(title->iconText());
    for (const QAction* action : title->menu()->actions()) {
      if (action->shortcut().isEmpty()) continue;
      text.add_row(action->shortcut().toString(QKeySequence::NativeText), action->iconText());
    }
  }
  return text;
}

}  // namespace borescope::gui
