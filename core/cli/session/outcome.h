#pragma once

#include <cstdio>
#include <string>

#include "core/base/file.h"
#include "core/diagnose/diagnosis.h"
#include "core/trace/export/spool.h"
#include "core/trace/export/spool_export.h"

namespace borescope::cli {

// Writes the trace, and diagnoses what was written.
Result<diagnose::Diagnosis> write_trace(OutputFile& file, const trace::Spool& timeline,
                                        const trace::Spool& state, const trace::RunFacts& run);

// In colour if `stream` is a terminal.
void print_report(const diagnose::Diagnosis& diagnosis, std::FILE* stream);

}  // namespace borescope::cli
