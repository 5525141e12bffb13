// How long the stepper takes to list a large module, to redraw after a step or a jump in a recorded
// run, and what scrolling through a large memory costs. An argument chooses one part.

#include <fmt/format.h>

#include <QAbstractScrollArea>
#include <QApplication>
#include <QBoxLayout>
#include <QElapsedTimer>
#include <QLabel>
#include <QScrollBar>
#include <QTimer>
#include <fstream>
#include <random>

#include "gui/stepper/stepper_dock.h"
#include "gui/stepper/views/parts.h"
#include "gui/stepper/views/stepper_panel.h"
#include "gui/style/theme.h"
#include "gui/window/headless.h"
#include "gui/window/main_window.h"
#include "tests/bench/stepper/source_bench.h"
#include "tests/support/support.h"

namespace borescope::gui {
namespace {

using replay::Direction;

// Until background work has ended and the window has been painted.
double milliseconds_to_show(const std::function<void()>& act) {
  QElapsedTimer clock;
  clock.start();
  act();
  BackgroundJob::wait_for_all();
  return static_cast<double>(clock.nsecsElapsed()) / 1e6;
}

std::string spread(std::vector<double> times) {
  std::ranges::sort(times);
  return fmt::format("median {:.1f} ms, worst {:.1f} ms of {}", times[times.size() / 2],
                     times.back(), times.size());
}

double resident_megabytes() {
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * 4096 / 1e6;
}

class Bench {
 public:
  Bench() {
    add_stepper(window_);
    stepper_ = &dynamic_cast<StepperPanel&>(*window_.findChild<QWidget*>("stepper")).stepper();
    window_.restore_layout();
    window_.resize(1920, 1080);
    window_.show();
  }

  void list_module() {
    const std::string path = testing::source_path("tests/node_modules/pyodide/pyodide.asm.wasm");
    std::vector<double> times;
    while (times.size() < 5) times.push_back(open(path));
    if (stepper_->modules().empty()) throw std::runtime_error(window_.notice().toStdString());
    fmt::print("Pyodide's module, {} functions\n  listed: {} (target 1000)\n",
               stepper_->modules().front()->module().functions.size(), spread(times));
    fmt::print("  `wasm validate` alone: {:.0f} ms\n",
               1000 * testing::run_borescope({"wasm", "validate", path}).seconds);
  }

  void step_through(const std::string& name) {
    const std::string trace = scratch_.path(name + ".json");
    const testing::Outcome recorded = testing::run_borescope(
        {"run", "--wasm", "-o", trace,
         testing::source_path("tests/bench/recording/programs/" + name + ".mjs")});
    if (recorded.status != 0) throw std::runtime_error(recorded.err);
    open(trace);
    const auto is_call = [&](EventId event) { return trace_of().name_of(event) == "wasm.call"; };
    window_.session().select(*std::ranges::find_if(std::views::iota(EventId{0}), is_call));
    milliseconds_to_show([&] { window_.session().activate_selection(); });
    milliseconds_to_show([&] { stepper_->go_to(interp::Thread::kNoLimit); });
    const std::uint64_t length = stepper_->length().steps;
    fmt::print("A recorded run of {}, {} steps\n", name, length);
    for (const Direction direction : {Direction::kForward, Direction::kBackward}) {
      constexpr int kPlaces = 10;
      // More than the history holds, so that its refills are counted.
      constexpr int kStepsAtEach = 100;
      std::vector<double> times;
      for (int place = 1; place <= kPlaces; ++place) {
        milliseconds_to_show([&] { stepper_->go_to(length / (kPlaces + 1) * place); });
        for (int step = 0; step < kStepsAtEach; ++step) {
          times.push_back(milliseconds_to_show([&] { stepper_->step_into(direction); }));
        }
      }
      fmt::print("  a step {}: {} (target 50)\n",
                 direction == Direction::kForward ? "forwards" : "backwards", spread(times));
    }
    std::mt19937_64 random(1);
    std::vector<double> jumps(100);
    for (double& time : jumps)
      time = milliseconds_to_show([&] { stepper_->go_to(random() % length); });
    const replay::Checkpoints& checkpoints = stepper_->debugger()->checkpoints();
    fmt::print("  a jump: {} (target 200)\n  checkpoints: {} MB in memory, {} MB in a file\n",
               spread(jumps), checkpoints.bytes() / 1'000'000,
               checkpoints.file_bytes() / 1'000'000);
  }

  void scroll_memory() {
    open(scratch_.write("large.wat", R"((module (memory 32768)
      (func (memory.fill (i32.const 0) (i32.const 0x61) (i32.const 0x80000000)))))"));
    milliseconds_to_show([&] { stepper_->invoke(0, {}); });
    milliseconds_to_show([&] { stepper_->resume(Direction::kForward); });
    auto* memory = window_.findChild<QAbstractScrollArea*>("memory");
    milliseconds_to_show([&] { reveal(memory); });
    const double before = resident_megabytes();
    QScrollBar* bar = memory->verticalScrollBar();
    std::vector<double> times;
    for (int page = 1; page <= 500; ++page) {
      times.push_back(milliseconds_to_show([&] { bar->setValue(bar->maximum() / 500 * page); }));
    }
    fmt::print("A full memory of 2 GiB, scrolled from end to end\n  a page: {}\n", spread(times));
    fmt::print("  resident: {:.0f} MB before, {:.0f} MB after\n", before, resident_megabytes());
  }

 private:
  double open(const std::string& path) {
    return milliseconds_to_show([&] { window_.open(QString::fromStdString(path)); });
  }
  const trace::Trace& trace_of() { return window_.session().trace(); }

  testing::Scratch scratch_;
  MainWindow window_;
  Stepper* stepper_;
};

}  // namespace
}  // namespace borescope::gui

int main(int argc, char** argv) try {
  const borescope::gui::Headless headless;
  const QApplication application(argc, argv);
  borescope::gui::apply_theme(borescope::gui::ThemeChoice::kLight);
  borescope::gui::Bench bench;
  const auto is_chosen = [&](std::string_view part) { return argc == 1 || part == argv[1]; };
  if (is_chosen("list")) bench.list_module();
  for (const char* name : {"sqljs", "pyodide"}) {
    if (is_chosen(name)) bench.step_through(name);
  }
  if (is_chosen("memory")) bench.scroll_memory();
  if (is_chosen("condition")) borescope::measure_conditional_breakpoint();
  if (is_chosen("dwarf")) borescope::measure_large_dwarf();
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
