#pragma once

#include <QTemporaryDir>

namespace borescope::gui {

// Made before the QApplication, this lets windows open without a display, and neither read nor
// change the user's settings.
class Headless {
 public:
  Headless();

 private:
  QTemporaryDir settings_folder_;
};

}  // namespace borescope::gui
