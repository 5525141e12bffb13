#pragma once

#include <QMenuBar>

#include "gui/style/rich_text.h"

namespace borescope::gui {

QStringList recent_files();
void remember_file(const QString& path);

// What an empty window says. Its links are "open", "record" and the numbers of recent files.
RichText start_guide();
// Every shortcut in the menus, and what the pointer does.
RichText key_guide(const QMenuBar& menus);

}  // namespace borescope::gui
