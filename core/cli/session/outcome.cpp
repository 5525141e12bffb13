#include "core/cli/session/outcome.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "core/cli/command.h"
#include "core/diagnose/report.h"

namespace borescope::cli {

namespace fs = std::filesystem;

Result<TraceTarget> TraceTarget::at(const std::string& path) {
  TraceTarget target;
  target.path_ = path;
  target.absolute_path_ = fs::absolute(path);
  std::error_code error;
  if (fs::is_directory(path, error)) return failure("cannot write " + path + ": it is a directory");
  if (!fs::is_directory(fs::path(target.absolute_path_).parent_path(), error)) {
    return failure("cannot write " + path + ": there is no such folder");
  }
  return target;
}

Result<OutputFile> TraceTarget::open() const {
  std::error_code ignored;
  fs::create_directories(fs::path(absolute_path_).parent_path(), ignored);
  return OutputFile::create(absolute_path_);
}

Result<diagnose::Diagnosis> TraceTarget::write(
    const trace::Spool& timeline, const trace::Spool& state, const trace::RunFacts& run,
    const std::function<bool(const diagnose::Diagnosis&)>& is_wanted,
    const diagnose::Options& options) {
  const auto export_to = [&](Result<OutputFile>& file) {
    return trace::export_spool(timeline, state, run, [&](std::string_view text) {
      if (file) file->write(text);
    });
  };
  Result<OutputFile> file = open();
  Result<diagnose::Diagnosis> diagnosis = diagnose::diagnose(export_to(file), options);
  if (diagnosis && !is_wanted(*diagnosis)) return diagnosis;
  const Result<> saved = file.and_then(&OutputFile::commit);
  if (saved) {
    saved_at_ = path_;
    return diagnosis;
  }
  error_ = saved.error();
  const std::string spare = fmt::format("{}/borescope-{}.json", temporary_folder(), getpid());
  Result<OutputFile> spare_file = OutputFile::create(spare);
  if (spare_file) export_to(spare_file);
  if (spare_file.and_then(&OutputFile::commit)) saved_at_ = spare;
  return diagnosis;
}

void TraceTarget::tell_where() const {
  if (error_) tell(error_->message);
  if (is_saved()) tell("wrote " + saved_at_ + (error_ ? " instead" : ""));
}

void print_report(const diagnose::Diagnosis& diagnosis, std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  const bool colour = isatty(fileno(stream)) != 0 && !(no_colour && *no_colour);
  std::fputs(diagnose::report_text(diagnosis, colour).c_str(), stream);
}

}  // namespace borescope::cli
