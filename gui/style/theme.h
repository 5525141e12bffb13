#pragma once

#include <QColor>
#include <QFont>
#include <array>

#include "gui/model/document.h"

namespace borescope::gui {

enum class ThemeChoice : std::uint8_t { kSystem, kLight, kDark };

// The colours of everything that is painted by hand. Read them while painting; a widget that keeps
// any must fetch them again on QEvent::PaletteChange.
struct Theme {
  bool is_dark = false;
  QColor base;    // Behind content.
  QColor chrome;  // Behind headers and bars.
  QColor band;    // A little stronger than `chrome`.
  QColor line;
  QColor grid;
  QColor text;
  QColor faint_text;
  QColor accent;  // Selection, links and effects.
  QColor cause;
  QColor danger;
  QColor warning;
  QColor good;
  std::array<QColor, kHueCount> hues;

  // `colour` at a strength from 0 to 1 over `base`.
  QColor tint(const QColor& colour, double strength) const;
};

const Theme& theme();
// Restyles the application. With kSystem it follows the desktop from then on.
void apply_theme(ThemeChoice choice);
ThemeChoice chosen_theme();
QFont code_font();

}  // namespace borescope::gui
