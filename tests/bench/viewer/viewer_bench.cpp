// How long a large trace takes to reach the screen, beside Node's JSON.parse, and what a frame
// costs at every zoom. It needs 2.5 GB in the temporary folder.

#include <fmt/format.h>
#include <sys/resource.h>

#include <QApplication>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "core/trace/export/trace_writer.h"
#include "gui/window/headless.h"
#include "gui/window/main_window.h"
#include "tests/support/support.h"

namespace borescope {
namespace {

using Event = trace::TraceWriter::Event;

// Writes what a busy server's trace holds: loop turns with nested work, tasks with flows to four
// workers, promises that overlap, and counters.
class TraceMaker {
 public:
  explicit TraceMaker(const std::string& path)
      : file_(path, std::ios::binary), writer_([this](std::string_view text) { file_ << text; }) {}

  void make(std::uint64_t events) {
    writer_.name_process(1, "node");
    while (count_ < events) write_turn();
    writer_.begin_metadata({}, 0);
    writer_.finish();
  }

 private:
  std::uint64_t up_to(std::uint64_t limit) { return 1 + random_() % limit; }

  void write(const Event& event) {
    writer_.write(event);
    ++count_;
  }

  void write_span(Event event) {
    event.id = ++id_;
    event.phase = 'b';
    write(event);
    write({event.name, event.category, 'e', event.start + event.duration, 0, 1, 1, event.id});
  }

  void write_nested(std::uint64_t start, std::uint64_t duration, std::uint32_t thread, int depth) {
    if (depth == 0 || duration < 100) return;
    write({fmt::format("wasm.Phase{}", up_to(40)), "wasm.compile", 'X', start + duration / 8,
           duration * 3 / 4, 1, thread});
    write_nested(start + duration / 8, duration * 3 / 4, thread, depth - 1);
  }

  void write_task() {
    const auto worker = static_cast<std::uint32_t>(1 + up_to(4));
    const std::uint64_t task = ++id_;
    const std::uint64_t posted = now_ + 1000;
    const std::uint64_t started = posted + up_to(9000);
    const std::uint64_t duration = up_to(30'000);
    const std::string args = fmt::format(R"("task":{},"label":"Job{}")", task, up_to(20));
    write({"task.post", "task", 'X', posted, 200, 1, 1, 0, args});
    write({"task", "task", 's', posted, 0, 1, 1, task});
    write_span({"task.queued", "task", 'b', posted, started - posted, 1, 1, 0, args});
    write({"task.run", "task", 'X', started, duration, 1, worker, 0, args});
    write({"task", "task", 'f', started, 0, 1, worker, task});
    write_nested(started, duration, worker, static_cast<int>(up_to(5)));
  }

  void write_turn() {
    const std::uint64_t work = 40'000 + up_to(60'000);
    const std::uint64_t wait = up_to(up_to(1000) == 1 ? 20'000'000 : 60'000);
    write({"loop.turn", "loop", 'X', now_, work + wait + 2});
    write({"loop.wait", "loop", 'X', now_ + work, wait});
    write_task();
    write({"microtask.drain", "microtask", 'X', now_ + 2000, work / 2, 1, 1, 0,
           fmt::format(R"("count":{})", up_to(50))});
    write_nested(now_ + 2000, work / 2, 1, static_cast<int>(up_to(8)));
    write_span({"promise", "promise", 'b', now_ + 3000, up_to(500'000), 1, 1, 0,
                fmt::format(R"("promise":{},"label":"handle app.js:{}")", id_, up_to(300))});
    write({"promise.pending", "promise", 'C', now_, 0, 1, 1, 0,
           fmt::format(R"("count":{})", up_to(9))});
    now_ += work + wait + 500;
  }

  std::ofstream file_;
  trace::TraceWriter writer_;
  std::mt19937_64 random_{1};
  std::uint64_t now_ = 0;
  std::uint64_t id_ = 0;
  std::uint64_t count_ = 0;
};

struct Cost {
  double seconds = 0;
  double cpu_seconds = 0;
  double megabytes = 0;
};

Cost median(std::vector<Cost> runs) {
  std::ranges::sort(runs, {}, &Cost::seconds);
  return runs[runs.size() / 2];
}

double cpu_seconds(int who) {
  rusage usage = {};
  getrusage(who, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

testing::Outcome run_or_throw(const std::vector<std::string>& command) {
  testing::Outcome outcome = testing::run(command);
  if (outcome.status != 0) throw std::runtime_error(command[0] + " failed: " + outcome.err);
  return outcome;
}

// From the start of the process until the filled window has been saved and the process is gone.
Cost view(const std::string& path) {
  const double before = cpu_seconds(RUSAGE_CHILDREN);
  const testing::Outcome outcome = run_or_throw(
      {testing::build_path("bin/borescope"), "view", path, "--screenshot", path + ".png"});
  return {outcome.seconds, cpu_seconds(RUSAGE_CHILDREN) - before,
          static_cast<double>(outcome.peak_kilobytes) * 1024 / 1e6};
}

Cost parse_in_node(const std::string& path) {
  const testing::Outcome outcome =
      run_or_throw({"node", testing::source_path("tests/bench/viewer/parse.mjs"), path});
  Cost cost = {.megabytes = static_cast<double>(outcome.peak_kilobytes) * 1024 / 1e6};
  std::istringstream(outcome.out) >> cost.seconds >> cost.cpu_seconds;
  return cost;
}

void print_cost(std::string_view what, const Cost& cost) {
  fmt::print("  {:<16}{:7.2f} s {:7.2f} s of CPU {:7.0f} MB at peak\n", what, cost.seconds,
             cost.cpu_seconds, cost.megabytes);
}

double make_trace(const std::string& path, std::uint64_t events) {
  TraceMaker(path).make(events);
  return static_cast<double>(std::filesystem::file_size(path)) / 1e6;
}

double thread_milliseconds() {
  timespec time = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

// Halves the view from the whole trace to the limit, and pans through ten frames at each zoom.
void measure_frames(gui::Session& session, std::string_view what) {
  std::vector<double> frames;
  session.set_view(session.document()->bounds());
  QApplication::processEvents();
  for (gui::Time length = 0; length != session.view().length();) {
    length = session.view().length();
    for (int step = 0; step < 10; ++step) {
      const double start = thread_milliseconds();
      step == 0 ? session.zoom(0.5, session.view().middle()) : session.pan(0.03);
      QApplication::processEvents();
      frames.push_back(thread_milliseconds() - start);
    }
  }
  frames.resize(frames.size() - 10);  // At the limit, zooming drew nothing.
  std::ranges::sort(frames);
  fmt::print("  {:<16}median {:.1f} ms, 99% {:.1f} ms, worst {:.1f} ms of {} (target 16)\n", what,
             frames[frames.size() / 2], frames[frames.size() * 99 / 100], frames.back(),
             frames.size());
}

void measure_window(const std::string& path) {
  gui::apply_theme(gui::ThemeChoice::kLight);
  gui::MainWindow window;
  window.resize(1920, 1080);
  window.show();
  window.open(QString::fromStdString(path));
  gui::BackgroundJob::wait_for_all();
  if (!window.session().document()) throw std::runtime_error(window.notice().toStdString());
  for (QDockWidget* dock : window.findChildren<QDockWidget*>()) dock->hide();
  fmt::print("Frames of a timeline that fills 1920x1080, in CPU time\n");
  measure_frames(window.session(), "plain");
  window.search("Phase1");
  gui::BackgroundJob::wait_for_all();
  measure_frames(window.session(), "with a search");
}

void measure_loading(const std::string& small_path, const std::string& large_path) {
  const double small_megabytes = make_trace(small_path, 2'000'000);
  const double large_megabytes = make_trace(large_path, 20'000'000);
  std::vector<Cost> small_runs;
  std::vector<Cost> node_runs;
  std::vector<Cost> large_runs;
  for (int round = 0; round < 3; ++round) {
    small_runs.push_back(view(small_path));
    node_runs.push_back(parse_in_node(small_path));
    large_runs.push_back(view(large_path));
  }
  const Cost small = median(small_runs);
  const Cost node = median(node_runs);
  const Cost large = median(large_runs);
  fmt::print("2 million events, {:.0f} MB\n", small_megabytes);
  print_cost("on screen", small);
  print_cost("JSON.parse", node);
  fmt::print("  time {:.2f} of JSON.parse, CPU {:.2f} (target 0.5); memory {:.2f} of the file\n",
             small.seconds / node.seconds, small.cpu_seconds / node.cpu_seconds,
             small.megabytes / small_megabytes);
  fmt::print("20 million events, {:.0f} MB\n", large_megabytes);
  print_cost("on screen", large);
  fmt::print("  time {:.1f} times the smaller, CPU {:.1f} (target 10); memory {:.2f} of the file\n",
             large.seconds / small.seconds, large.cpu_seconds / small.cpu_seconds,
             large.megabytes / large_megabytes);
}

}  // namespace
}  // namespace borescope

int main(int argc, char** argv) try {
  const borescope::testing::Scratch scratch;

  // Before Qt starts, since a child's peak memory begins at its parent's.
  borescope::measure_loading(scratch.path("small.json"), scratch.path("large.json"));
  const borescope::gui::Headless headless;
  const QApplication application(argc, argv);
  borescope::measure_window(scratch.path("large.json"));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
