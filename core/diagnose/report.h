#pragma once

#include <string>

#include "core/diagnose/diagnosis.h"

namespace borescope::diagnose {

// For a person, laid out like a compiler's error. Text from the trace cannot steer a terminal.
std::string report_text(const Diagnosis& diagnosis, bool colour);

// The output of `why --json`.
std::string report_json(const Diagnosis& diagnosis);

// Such as `ledgerLock._queue[0].resolve`.
std::string spelled_path(const std::vector<std::string>& names);

}  // namespace borescope::diagnose
