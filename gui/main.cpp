// The program behind `borescope view`.

#include <QApplication>
#include <QCommandLineParser>
#include <QFileInfo>
#include <QSettings>
#include <cstdio>

#include "core/base/text.h"
#include "core/replay/numbers.h"
#include "gui/stepper/model/traced_wasm.h"
#include "gui/stepper/stepper_dock.h"
#include "gui/window/headless.h"
#include "gui/window/main_window.h"

namespace borescope::gui {
namespace {

Result<QSize> parse_size(const QString& text) {
  const QStringList parts = text.split('x');
  const QSize size(parts.value(0).toInt(), parts.value(1).toInt());
  if (parts.size() != 2 || size != size.expandedTo({400, 300}).boundedTo({8000, 8000})) {
    return failure("--size " + text.toStdString() + " is not between 400x300 and 8000x8000");
  }
  return size;
}

ThemeChoice theme_named(const QString& name) {
  if (!name.isEmpty()) return name == "dark" ? ThemeChoice::kDark : ThemeChoice::kLight;
  return static_cast<ThemeChoice>(std::clamp(QSettings().value("theme").toInt(), 0, 2));
}

// A picture is seen on other screens, and at other scales.
void avoid_colour_fringes() {
  QFont font = QApplication::font();
  font.setStyleStrategy(QFont::NoSubpixelAntialias);
  QApplication::setFont(font);
}

Result<StepperOptions> stepper_options(const QCommandLineParser& options) {
  StepperOptions chosen{.source_folder = options.value("sources")};
  if (options.isSet("sources") && !QFileInfo(chosen.source_folder).isDir()) {
    return failure(chosen.source_folder.toStdString() + " is not a folder");
  }
  if (options.isSet("offset")) {
    chosen.offset = replay::parse_number(options.value("offset").toStdString());
    if (!chosen.offset || *chosen.offset > UINT32_MAX) {
      return failure("--offset " + options.value("offset").toStdString() + " is not an offset");
    }
  }
  if (!options.isSet("at")) return chosen;
  chosen.step = replay::parse_number(options.value("at").toStdString());
  if (!chosen.step)
    return failure("--at " + options.value("at").toStdString() + " is not a step number");
  return chosen;
}

Result<> select_longest_match(MainWindow& window, const QString& text) {
  Session& session = window.session();
  window.search(text);
  BackgroundJob::wait_for_all();
  if (!session.matches() || session.matches()->by_time.empty()) {
    return failure("no event matches " + text.toStdString());
  }
  const EventId longest = std::ranges::max(session.matches()->by_time, {}, [&](EventId event) {
    return session.trace().durations[event];
  });
  window.search({});
  session.go_to(longest);
  return {};
}

Result<> prepare(MainWindow& window, const QCommandLineParser& options) {
  Result<> opened;
  const auto watch =
      QObject::connect(&window, &MainWindow::open_failed,
                       [&](const QString& message) { opened = failure(message.toStdString()); });
  window.open(options.positionalArguments().front());
  BackgroundJob::wait_for_all();
  QObject::disconnect(watch);
  const auto& document = window.session().document();
  if (opened && options.isSet("at") && !(document && TracedWasm::is_in(document->trace))) {
    return failure("--at needs a trace that holds a Wasm run");
  }
  if (!opened || !document) return opened;
  if (options.isSet("find")) {
    if (Result<> found = select_longest_match(window, options.value("find")); !found) return found;
  }
  if (options.isSet("activate")) window.session().activate_selection();
  return {};
}

Result<int> run(int argc, char** argv) {
  QCommandLineParser options;
  options.addOptions({{"screenshot", "", "PNG"},
                      {"size", "", "SIZE"},
                      {"theme", "", "THEME"},
                      {"find", "", "TEXT"},
                      {"sources", "", "FOLDER"},
                      {"at", "", "STEP"},
                      {"offset", "", "BYTE"},
                      {"activate", ""}});
  QStringList words;
  for (const char* word : std::span(argv, argc)) words.append(QString::fromLocal8Bit(word));
  if (!options.parse(words)) return failure(options.errorText().toStdString());

  std::optional<Headless> headless;
  if (options.isSet("screenshot")) {
    headless.emplace();
  } else if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                                 qEnvironmentVariableIsEmpty)) {
    return failure("there is no display; use --screenshot PNG, or `borescope info`");
  }
  int qt_argc = 1;
  QApplication application(qt_argc, argv);
  QApplication::setOrganizationName("borescope");
  QApplication::setApplicationName("borescope");
  apply_theme(theme_named(options.value("theme")));
  if (headless) avoid_colour_fringes();

  MainWindow window;
  const Result<StepperOptions> stepping = stepper_options(options);
  if (!stepping) return std::unexpected(stepping.error());
  add_stepper(window, *stepping);
  window.restore_layout();
  if (options.isSet("size")) {
    const Result<QSize> size = parse_size(options.value("size"));
    if (!size) return std::unexpected(size.error());
    window.resize(*size);
  }
  window.show();
  if (!options.positionalArguments().isEmpty()) {
    if (Result<> ready = prepare(window, options); !ready) return std::unexpected(ready.error());
  }
  if (!options.isSet("screenshot")) return window.isVisible() ? QApplication::exec() : 0;
  BackgroundJob::wait_for_all();
  return window.save_picture(options.value("screenshot")).transform([] { return 0; });
}

}  // namespace
}  // namespace borescope::gui

int main(int argc, char** argv) {
  const borescope::Result<int> status = borescope::gui::run(argc, argv);
  if (status) return *status;
  std::fprintf(stderr, "borescope: %s\n", borescope::printable(status.error().message).c_str());
  return 2;
}
