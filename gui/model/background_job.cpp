#include "gui/model/background_job.h"

#include <QCoreApplication>
#include <QThreadPool>

namespace borescope::gui {
namespace {

int running_jobs = 0;

}  // namespace

void BackgroundJob::start(Work work) {
  cancel();
  progress_ = std::make_shared<trace::Progress>();
  ++running_jobs;
  QThreadPool& pool = *QThreadPool::globalInstance();
  // A short job must not queue behind a long one.
  pool.setMaxThreadCount(std::max(pool.maxThreadCount(), pool.activeThreadCount() + 1));
  pool.start([this, work = std::move(work), progress = progress_] {
    Finish finish = work(*progress);
    if (progress->cancelled) return;
    QMetaObject::invokeMethod(qApp, [this, progress, finish = std::move(finish)] {
      if (progress->cancelled) return;
      progress_.reset();
      --running_jobs;
      finish();
    });
  });
}

void BackgroundJob::cancel() {
  if (!progress_) return;
  progress_->cancelled = true;
  progress_.reset();
  --running_jobs;
}

void BackgroundJob::wait_for_all() {
  do {
    QCoreApplication::processEvents(running_jobs > 0 ? QEventLoop::WaitForMoreEvents
                                                     : QEventLoop::AllEvents);
    QCoreApplication::processEvents();
  } while (running_jobs > 0);
}

}  // namespace borescope::gui
