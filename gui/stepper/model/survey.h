#pragma once

#include <QObject>

#include "gui/stepper/model/run.h"

namespace borescope::gui {

// Runs a second copy of a program to its end, without checkpoints, to learn how long it is. The
// user can step meanwhile, and nothing waits for it: the program may never end.
class Survey {
 public:
  struct Outcome {
    std::uint64_t steps = 0;
    std::shared_ptr<const HostJournal> journal;
  };

  // `finish` is called on the UI thread, unless the survey has been destroyed or has given up.
  Survey(ProgramOpener opener, std::function<void(Outcome)> finish);
  Survey(const Survey&) = delete;
  ~Survey() { *is_cancelled_ = true; }

 private:
  std::shared_ptr<std::atomic<bool>> is_cancelled_ = std::make_shared<std::atomic<bool>>(false);
};

// Runs `work` on a thread of Qt's pool at once, however busy the pool is.
void run_detached(std::function<void()> work);

}  // namespace borescope::gui
