#include "gui/stepper/model/survey.h"

#include <QCoreApplication>
#include <QThreadPool>

namespace borescope::gui {
namespace {

constexpr std::uint64_t kStepsAtOnce = 1 << 21;
// About half a minute of one core.
constexpr std::uint64_t kMostSteps = std::uint64_t{1} << 34;

}  // namespace

Survey::Survey(ProgramOpener opener, std::function<void(Outcome)> finish) {
  run_detached([opener = std::move(opener), finish = std::move(finish), cancelled = is_cancelled_] {
    Result<replay::Program> program = opener(-1);
    if (!program) return;
    const auto journal = std::make_shared<HostJournal>(std::move(program->host), program->symbols);
    interp::Store store;
    interp::Thread thread(store, *journal);
    while (!thread.has_ended()) {
      if (*cancelled || thread.steps() >= kMostSteps) return;
      thread.run(kStepsAtOnce, {.interrupt = cancelled.get()});
    }
    if (*cancelled) return;
    QMetaObject::invokeMethod(qApp, [=, steps = thread.steps()] {
      if (!*cancelled) finish({steps, journal});
    });
  });
}

void run_detached(std::function<void()> work) {
  QThreadPool& pool = *QThreadPool::globalInstance();
  pool.setMaxThreadCount(std::max(pool.maxThreadCount(), pool.activeThreadCount() + 1));
  pool.start(std::move(work));
}

}  // namespace borescope::gui
