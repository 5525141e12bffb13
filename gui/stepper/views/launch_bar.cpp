#include "gui/stepper/views/bars.h"
#include "gui/style/theme.h"

namespace borescope::gui {

LaunchBar::LaunchBar(Stepper& stepper) : stepper_(stepper) {
  signature_->setFont(code_font());
  signature_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  signature_->setMaximumWidth(640);
  arguments_->setObjectName("arguments");
  arguments_->setMinimumWidth(240);
  auto* button = new QPushButton("Start");
  button->setObjectName("start-run");
  button->setToolTip("Call this function, and stop before its first step");
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(8, 4, 6, 4);
  layout->addWidget(new QLabel("Call"));
  layout->addWidget(signature_);
  layout->addWidget(arguments_, 1);
  layout->addWidget(button);
  setFocusProxy(arguments_);

  connect(button, &QPushButton::clicked, this, &LaunchBar::start);
  connect(arguments_, &QLineEdit::returnPressed, this, &LaunchBar::start);
  connect(&stepper, &Stepper::modules_changed, this, [this] {
    function_.reset();
    typed_.clear();
    hide();
  });
  connect(&stepper, &Stepper::cursor_changed, this, &LaunchBar::choose_function);
  hide();
}

// Stepping into a function does not choose it: only picking it by name does.
void LaunchBar::choose_function() {
  const Site& site = stepper_.cursor().site;
  if (!stepper_.is_bare() || !site.module || site.module->error() || site.offset != 0 ||
      site.function == kDeclarations ||
      site.module->module().functions[site.function].is_imported) {
    return;
  }
  if (function_) typed_[*function_] = arguments_->text();
  const bool is_first = !std::exchange(function_, site.function);
  const wasm::Module& module = site.module->module();
  const bool has_params = !module.function_type(site.function).params.empty();
  signature_->show_text(site.module->signature(site.function));
  arguments_->setText(typed_[site.function]);
  arguments_->setPlaceholderText(has_params ? "Arguments, such as 42 -1.5 0xff null; then Return"
                                 : module.imported_function_count > 0
                                     ? "No arguments, or a command line for WASI; then Return"
                                     : "No arguments; Return starts it");
  show();
  if (is_first) arguments_->setFocus();
}

void LaunchBar::start() {
  if (!function_) return;
  stepper_.invoke(*function_, arguments_->text());
  if (!stepper_.error().isEmpty()) arguments_->setFocus();
}

}  // namespace borescope::gui
