#pragma once

#include <QIcon>

namespace borescope::gui {

enum class Glyph : std::uint8_t { kInto, kOver, kOut, kContinue, kPause };

// Drawn in the theme's colours at any scale. A mirrored one goes backwards.
QIcon make_icon(Glyph glyph, bool is_mirrored = false);

}  // namespace borescope::gui
