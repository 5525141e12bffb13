#include "core/cli/session/outcome.h"

#include <unistd.h>

#include "core/diagnose/report.h"

namespace borescope::cli {

Result<diagnose::Diagnosis> write_trace(OutputFile& file, const trace::Spool& timeline,
                                        const trace::Spool& state, const trace::RunFacts& run) {
  const std::string metadata =
      trace::export_spool(timeline, state, run, [&](std::string_view text) { file.write(text); });
  return diagnose::diagnose(metadata);
}

void print_report(const diagnose::Diagnosis& diagnosis, std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  const bool colour = isatty(fileno(stream)) != 0 && !(no_colour && *no_colour);
  std::fputs(diagnose::report_text(diagnosis, colour).c_str(), stream);
}

}  // namespace borescope::cli
