#include "gui/window/headless.h"

#include <QSettings>
#include <cstdio>

namespace borescope::gui {
namespace {

// The offscreen platform complains about every resize of a dock.
void print_unless_noise(QtMsgType, const QMessageLogContext&, const QString& message) {
  if (message.startsWith("This plugin does not support")) return;
  if (message.startsWith("Detected locale")) return;  // It has already switched to UTF-8.
  std::fprintf(stderr, "%s\n", qPrintable(message));
}

}  // namespace

Headless::Headless() {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qInstallMessageHandler(print_unless_noise);
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings_folder_.path());
}

}  // namespace borescope::gui
