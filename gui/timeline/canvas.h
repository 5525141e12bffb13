#pragma once

#include <QFont>
#include <QHash>
#include <QImage>
#include <functional>
#include <span>

namespace borescope::gui {

// An image that bars and their labels are written into directly. A dense frame has tens of
// thousands of bars and a thousand labels, which is too many calls for QPainter.
// All positions are in device pixels.
class Canvas {
 public:
  // Keeps the pixels, and the labels, if nothing about them has changed.
  void prepare(QSize logical_size, double ratio, const QFont& font);
  void forget_labels() { labels_.clear(); }

  QImage& image() { return image_; }
  const QFont& font() const { return font_; }
  double ratio() const { return image_.devicePixelRatio(); }
  int to_device(double logical) const { return qRound(logical * ratio()); }
  void set_clip(int top, int bottom);

  // Repeats `colours` on each line from `top` to `bottom`. Zero leaves a pixel as it is.
  void fill_columns(int left, std::span<const QRgb> colours, int top, int bottom);
  void fill(const QRect& area, QRgb colour);
  void hatch(const QRect& area, QRgb colour);

  // The shape of a text, which `text` is asked for only the first time that `key` is seen.
  const QImage& label(std::uint32_t key, const std::function<QString()>& text);
  // Draws a label at the left of `area`, fading it out if it does not fit.
  void draw_label(const QImage& label, const QRect& area, QRgb colour);

 private:
  QRgb* line(int y) { return reinterpret_cast<QRgb*>(image_.scanLine(y)); }

  QImage image_;
  QRect clip_;
  QFont font_;
  QHash<std::uint32_t, QImage> labels_;
};

}  // namespace borescope::gui
