// How the stepper opens and closes what it debugs.

#include <QProcess>
#include <QThread>

#include "core/interp/value_text.h"
#include "gui/model/names.h"
#include "gui/stepper/model/listing.h"
#include "gui/stepper/model/stepper.h"

namespace borescope::gui {
namespace {

// What a user would most likely run.
std::uint32_t main_function(const wasm::Module& module) {
  const auto is_defined = [&](const wasm::Export& item) {
    return item.kind == wasm::ExternalKind::kFunction && !module.functions[item.index].is_imported;
  };
  for (const char* name : {"_start", "main"}) {
    const wasm::Export* found = module.find_export(name);
    if (found && is_defined(*found)) return found->index;
  }
  const auto exported = std::ranges::find_if(module.exports, is_defined);
  if (exported != module.exports.end()) return exported->index;
  if (module.functions.size() == module.imported_function_count) return kDeclarations;
  return module.start.value_or(module.imported_function_count);
}

std::vector<std::string> to_strings(const QStringList& texts) {
  std::vector<std::string> all;
  for (const QString& text : texts) all.push_back(text.toStdString());
  return all;
}

}  // namespace

void Stepper::open_module(std::string bytes, const std::string& path) {
  close();
  is_bare_ = true;
  start_job([this, bytes = std::move(bytes), path](trace::Progress&) {
    return [this, listed = ListedModule::decode(bytes, path)] {
      end_job();
      set_modules({listed});
      set_cursor({listed->error() ? site_of_error(*listed)
                                  : Site{listed.get(), main_function(listed->module())}});
      emit status_changed();
    };
  });
}

void Stepper::invoke(std::uint32_t function, const QString& arguments) {
  const std::shared_ptr<const ListedModule> listed = modules_.front();
  replay::Invocation invocation{.function = listed->text_for_function(function)};
  const std::size_t wanted = listed->module().function_type(function).params.size();
  if (wanted == 0 && listed->module().imported_function_count > 0) {
    invocation.command_line = to_strings(QProcess::splitCommand(arguments));
  } else {
    invocation.arguments = to_strings(
        QString(arguments).replace(',', ' ').simplified().split(' ', Qt::SkipEmptyParts));
  }
  if (invocation.arguments.size() != wanted) {
    return fail(listed->signature(function) + " takes " + counted_text(wanted, "argument") +
                ", not " + QString::number(invocation.arguments.size()));
  }
  for (std::size_t index = 0; index < wanted; ++index) {
    const auto value = interp::parse_value(listed->module().function_type(function).params[index],
                                           invocation.arguments[index]);
    if (value) continue;
    return fail(QString("Argument %1: ").arg(index + 1) + one_line(value.error().message));
  }
  const auto opener = [listed, invocation](int output) {
    replay::Invocation redirected = invocation;
    redirected.output = redirected.error = output;
    return replay::open_module(listed->symbols(), redirected);
  };
  open_program(opener, [](Run& run) { return run.go_to(0); }, true);
}

void Stepper::open_program(const ProgramOpener& opener, Run::Movement opening, bool keeps_points) {
  keeps_points ? drop_run() : close();
  start_job([this, opener, opening = std::move(opening), known = modules_](trace::Progress&) {
    return [this, opener, opening, run = Run::open(opener, known)] {
      end_job();
      run ? adopt(*run, opener, opening) : fail(one_line(run.error().message));
    };
  });
  emit status_changed();
}

void Stepper::adopt(std::shared_ptr<Run> run, const ProgramOpener& opener, Run::Movement opening) {
  run_ = std::move(run);
  unsurveyed_ = opener;
  for (const std::string& note : run_->session().debugger().program().notes)
    notes_.append(one_line(note));
  if (run_->modules() != modules_) set_modules(run_->modules());
  waiting_.push_front({[opening = std::move(opening)](Run& run) {
    run.look_ahead();
    return opening(run);
  }});
  start_next();
}

void Stepper::set_modules(Modules modules) {
  if (modules.size() != modules_.size()) points_.clear();
  points_.move_to(symbols_of(modules_), symbols_of(modules));
  // The views point into the old ones until they have heard.
  const Modules old = std::exchange(modules_, std::move(modules));
  cursor_ = {};
  emit modules_changed();
  emit cursor_changed();
  emit points_changed();
}

void Stepper::drop_run() {
  job_.cancel();
  end_job();
  waiting_.clear();
  survey_.reset();
  surveyed_.reset();
  unsurveyed_ = {};
  if (run_) {
    run_detached([run = std::move(run_)] {
      while (run->halt()) QThread::msleep(1);
    });
  }
  snapshot_.reset();
  origin_ = {};
  frame_ = 0;
  error_.clear();
  notes_.clear();
  emit moved();
  emit values_changed();
  emit status_changed();
}

void Stepper::close() {
  is_bare_ = false;
  points_.clear();
  drop_run();
  set_modules({});
  emit status_changed();
}

}  // namespace borescope::gui
