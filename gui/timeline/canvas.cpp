#include "gui/timeline/canvas.h"

#include <QFontMetrics>
#include <QPainter>

namespace borescope::gui {
namespace {

QRgb blend(QRgb below, QRgb above, unsigned strength) {
  const auto channels = [&](QRgb mask) {
    return ((below & mask) * (256 - strength) + (above & mask) * strength) >> 8 & mask;
  };
  return 0xff000000 | channels(0xff00ff) | channels(0x00ff00);
}

}  // namespace

void Canvas::prepare(QSize logical_size, double ratio, const QFont& font) {
  constexpr int kMostLabels = 4000;
  if (ratio != this->ratio() || font != font_ || labels_.size() > kMostLabels) labels_.clear();
  font_ = font;
  const QSize size(qCeil(logical_size.width() * ratio), qCeil(logical_size.height() * ratio));
  if (image_.size() != size) image_ = QImage(size, QImage::Format_RGB32);
  image_.setDevicePixelRatio(ratio);
  clip_ = image_.rect();
}

void Canvas::set_clip(int top, int bottom) {
  clip_ = image_.rect() & QRect(0, top, image_.width(), std::max(0, bottom - top));
}

void Canvas::fill_columns(int left, std::span<const QRgb> colours, int top, int bottom) {
  const QRect area = clip_ & QRect(left, top, static_cast<int>(colours.size()), bottom - top);
  const QRgb* const source = colours.data() + (area.left() - left);
  const int width = area.width();
  for (int y = area.top(); y <= area.bottom(); ++y) {
    QRgb* const pixels = line(y) + area.left();
    for (int x = 0; x < width; ++x) {
      const QRgb below = pixels[x];
      pixels[x] = source[x] != 0 ? source[x] : below;
    }
  }
}

void Canvas::fill(const QRect& area, QRgb colour) {
  if (area.isEmpty()) return;
  const QRect inside = clip_ & area;
  for (int y = inside.top(); y <= inside.bottom(); ++y) {
    std::fill_n(line(y) + inside.left(), inside.width(), colour);
  }
}

void Canvas::hatch(const QRect& area, QRgb colour) {
  if (area.isEmpty()) return;
  const QRect inside = clip_ & area;
  const int period = to_device(8);
  const int thickness = to_device(2.5);
  for (int y = inside.top(); y <= inside.bottom(); ++y) {
    QRgb* const pixels = line(y);
    const int first = inside.left() - (inside.left() + y) % period;
    for (int stripe = first; stripe <= inside.right(); stripe += period) {
      const int last = std::min(stripe + thickness - 1, inside.right());
      for (int x = std::max(stripe, inside.left()); x <= last; ++x) pixels[x] = colour;
    }
  }
}

const QImage& Canvas::label(std::uint32_t key, const std::function<QString()>& text) {
  QImage& shape = labels_[key];
  if (!shape.isNull()) return shape;
  constexpr int kMostCharacters = 120;
  QString shown = text();
  if (shown.size() > kMostCharacters) shown = shown.left(kMostCharacters) + "…";
  const QFontMetrics metrics(font_);
  shape = QImage(to_device(metrics.horizontalAdvance(shown) + 1), to_device(metrics.height()),
                 QImage::Format_ARGB32_Premultiplied);
  shape.setDevicePixelRatio(ratio());
  shape.fill(Qt::transparent);
  QFont grey_font = font_;
  grey_font.setStyleStrategy(QFont::NoSubpixelAntialias);
  QPainter painter(&shape);
  painter.setFont(grey_font);
  painter.drawText(0, metrics.ascent(), shown);
  painter.end();
  shape.convertTo(QImage::Format_Alpha8);
  return shape;
}

void Canvas::draw_label(const QImage& label, const QRect& area, QRgb colour) {
  const int top = area.top() + (area.height() - label.height()) / 2;
  const QRect inside = clip_ & area & QRect(area.left(), top, label.width(), label.height());
  const int fade = to_device(12);
  const int fade_from = label.width() > area.width() ? area.right() - fade : inside.right();
  for (int y = inside.top(); y <= inside.bottom(); ++y) {
    QRgb* const pixels = line(y);
    const uchar* const shape = label.constScanLine(y - top);
    for (int x = inside.left(); x <= inside.right(); ++x) {
      int strength = shape[x - area.left()];
      if (strength == 0) continue;
      if (x > fade_from) strength = strength * (area.right() - x) / fade;
      pixels[x] = blend(pixels[x], colour, strength);
    }
  }
}

}  // namespace borescope::gui
