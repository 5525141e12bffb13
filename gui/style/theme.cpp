#include "gui/style/theme.h"

#include <QApplication>
#include <QFontDatabase>
#include <QStyleHints>

namespace borescope::gui {
namespace {

const Theme kLight = {.is_dark = false,
                      .base = 0xffffff,
                      .chrome = 0xf4f5f8,
                      .band = 0xe6e9f0,
                      .line = 0xd5d9e2,
                      .grid = 0xeceef3,
                      .text = 0x1c2230,
                      .faint_text = 0x606a7d,
                      .accent = 0x1d5fd6,
                      .cause = 0xb85400,
                      .danger = 0xc9252d,
                      .warning = 0x966300,
                      .good = 0x1a7f45,
                      .hues = {0x7fb2f5, 0x7dd096, 0xbba0f2, 0xf3cb5f, 0xf29cc3, 0xf7a26e, 0x67cfd1,
                               0x939ff2, 0xaab4c4, 0xbdd66b, 0xd6b08c, 0xdf9be6}};

const Theme kDark = {.is_dark = true,
                     .base = 0x16191f,
                     .chrome = 0x1f232b,
                     .band = 0x2a303b,
                     .line = 0x373e4b,
                     .grid = 0x232830,
                     .text = 0xe6e9ef,
                     .faint_text = 0x9ba5b7,
                     .accent = 0x74aaff,
                     .cause = 0xffb35c,
                     .danger = 0xff7b7b,
                     .warning = 0xecc05a,
                     .good = 0x62d08f,
                     .hues = {0x3470bd, 0x2b7d4b, 0x7654c0, 0x8f7014, 0xad4478, 0xb05a25, 0x1c7d82,
                              0x525fc7, 0x5f6b7f, 0x66791f, 0x86623f, 0x964a9e}};

const Theme* current = &kLight;
ThemeChoice chosen = ThemeChoice::kSystem;

QPalette palette_of(const Theme& theme) {
  QPalette palette(theme.is_dark ? theme.band : theme.chrome, theme.chrome);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                          QPalette::ToolTipText, QPalette::HighlightedText}) {
    palette.setColor(role, theme.text);
    palette.setColor(QPalette::Disabled, role, theme.tint(theme.faint_text, 0.6));
  }
  palette.setColor(QPalette::Base, theme.base);
  palette.setColor(QPalette::AlternateBase, theme.tint(theme.chrome, 0.6));
  palette.setColor(QPalette::ToolTipBase, theme.base);
  palette.setColor(QPalette::PlaceholderText, theme.faint_text);
  palette.setColor(QPalette::Highlight, theme.tint(theme.accent, 0.28));
  palette.setColor(QPalette::Accent, theme.accent);
  palette.setColor(QPalette::Link, theme.accent);
  palette.setColor(QPalette::Mid, theme.line);
  return palette;
}

constexpr const char* kStyleSheet = R"(
  QMainWindow::separator, QSplitter::handle { background: %1; width: 1px; height: 1px }
  QToolTip { background: %2; color: %5; border: 1px solid %1; padding: 4px }
  QToolBar { border: 0; border-bottom: 1px solid %1; padding: 2px 4px; spacing: 2px }
  QMenuBar { background: %3; border-bottom: 1px solid %1 }
  QMenuBar::item { background: none; padding: 7px 9px }
  QMenuBar::item:selected { background: %1 }
  QDockWidget::title { background: %3; padding: 5px 8px }
  QTabBar::tab { color: %4; padding: 5px 14px; border: 0; border-bottom: 2px solid transparent }
  QTabBar::tab:selected { color: %5; border-bottom-color: %6 }
  QTabBar::tab:hover { color: %5 }
  QHeaderView::section { background: %2; color: %4; padding: 2px 6px; border: 0;
                         border-bottom: 1px solid %1 }
  QHeaderView::up-arrow, QHeaderView::down-arrow { image: none; width: 0 }
  QLineEdit { background: %2; border: 1px solid %1; border-radius: 4px; padding: 2px 4px }
  QLineEdit:focus { border-color: %6 }
  QLineEdit:disabled { background: %3; color: %7 }
  QAbstractSpinBox QLineEdit, QComboBox QLineEdit { border: 0; padding: 0 }
  QCheckBox::indicator:unchecked { background: %2; border: 1px solid %7; border-radius: 2px }
  QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0 }
  QScrollBar, QAbstractScrollArea::corner { background: %2; border: 0 }
  QScrollBar:vertical { width: 11px }
  QScrollBar:horizontal { height: 11px }
  QScrollBar::handle { background: %7; border-radius: 3px; margin: 2px }
  QScrollBar::handle:vertical { min-height: 24px }
  QScrollBar::handle:horizontal { min-width: 24px }
  QScrollBar::handle:hover { background: %4 }
  QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0 }
  QScrollBar::add-page, QScrollBar::sub-page { background: none }
)";

void restyle() {
  const bool system_is_dark = QApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark;
  const bool is_dark =
      chosen == ThemeChoice::kSystem ? system_is_dark : chosen == ThemeChoice::kDark;
  current = is_dark ? &kDark : &kLight;
  QApplication::setPalette(palette_of(*current));
  qApp->setStyleSheet(QString(kStyleSheet)
                          .arg(current->line.name(), current->base.name(), current->chrome.name(),
                               current->faint_text.name(), current->text.name(),
                               current->accent.name(),
                               current->tint(current->faint_text, 0.45).name()));
}

void set_up_once() {
  static bool is_set_up = false;
  if (std::exchange(is_set_up, true)) return;
  QApplication::setStyle("Fusion");
  // Without a desktop to name a font, the fallback is a very wide one.
  if (QFont font = QApplication::font(); font.family() == "Sans Serif") {
    font.setFamilies({"Ubuntu", "Sans Serif"});
    font.setPixelSize(13);
    QApplication::setFont(font);
  }
  QObject::connect(QApplication::styleHints(), &QStyleHints::colorSchemeChanged, qApp, restyle);
}

}  // namespace

QColor Theme::tint(const QColor& colour, double strength) const {
  const auto mix = [&](int below, int above) { return qRound(below + (above - below) * strength); };
  return {mix(base.red(), colour.red()), mix(base.green(), colour.green()),
          mix(base.blue(), colour.blue())};
}

const Theme& theme() {
  return *current;
}

void apply_theme(ThemeChoice choice) {
  set_up_once();
  chosen = choice;
  restyle();
}

ThemeChoice chosen_theme() {
  return chosen;
}

QFont code_font() {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setPixelSize(QFontInfo(QApplication::font()).pixelSize() - 1);
  font.setStyleStrategy(QApplication::font().styleStrategy());
  return font;
}

}  // namespace borescope::gui
