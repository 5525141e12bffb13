#include "gui/stepper/views/icons.h"

#include <QIconEngine>
#include <QPainterPath>

#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

// On a grid of 16 by 16.
void draw(QPainter& painter, Glyph glyph, const QColor& colour) {
  const QPen pen(colour, 1.6, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin);
  QPainterPath line;
  QPainterPath solid;
  switch (glyph) {
    case Glyph::kInto:
      line.moveTo(1.5, 2);
      line.quadTo(9, 1, 9, 9);
      line.addPolygon(QPolygonF({{5.8, 6}, {9, 9.5}, {12.2, 6}}));
      solid.addEllipse(QPointF(9, 13.5), 2, 2);
      break;
    case Glyph::kOver:
      line.moveTo(1.5, 9);
      line.cubicTo(3, 1.5, 11, 1.5, 14, 8);
      line.addPolygon(QPolygonF({{9.8, 7.8}, {14.2, 8.4}, {14.8, 4}}));
      solid.addEllipse(QPointF(8, 13), 2, 2);
      break;
    case Glyph::kOut:
      line.moveTo(5, 9.5);
      line.quadTo(5, 4, 13.5, 4);
      line.addPolygon(QPolygonF({{10.5, 1}, {14, 4}, {10.5, 7.2}}));
      solid.addEllipse(QPointF(5, 13.5), 2, 2);
      break;
    case Glyph::kContinue:
      solid.addPolygon(QPolygonF({{3.5, 2}, {14, 8}, {3.5, 14}}));
      break;
    case Glyph::kPause:
      solid.addRect(3.5, 2.5, 3, 11);
      solid.addRect(9.5, 2.5, 3, 11);
      break;
  }
  painter.strokePath(line, pen);
  painter.fillPath(solid, colour);
}

class GlyphEngine : public QIconEngine {
 public:
  GlyphEngine(Glyph glyph, bool is_mirrored) : glyph_(glyph), is_mirrored_(is_mirrored) {}

  QIconEngine* clone() const override { return new GlyphEngine(glyph_, is_mirrored_); }

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State) override {
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->translate(is_mirrored_ ? rect.x() + rect.width() : rect.x(), rect.y());
    painter->scale(rect.width() / (is_mirrored_ ? -16.0 : 16.0), rect.height() / 16.0);
    const QColor colour = is_mirrored_ ? theme().cause : theme().accent;
    draw(*painter, glyph_,
         mode == QIcon::Disabled ? theme().tint(theme().faint_text, 0.4) : colour);
    painter->restore();
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap picture(size);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    paint(&painter, picture.rect(), mode, state);
    return picture;
  }

 private:
  Glyph glyph_;
  bool is_mirrored_;
};

}  // namespace

QIcon make_icon(Glyph glyph, bool is_mirrored) {
  return QIcon(new GlyphEngine(glyph, is_mirrored));
}

}  // namespace borescope::gui
