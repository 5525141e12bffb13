#pragma once

#include <string>

#include "core/diagnose/diagnosis.h"

namespace borescope::diagnose {

// For a person, laid out like a compiler's error. Text from the trace cannot steer a terminal.
std::string report_text(const Diagnosis& diagnosis, bool colour);

// The output of `why --json`.
std::string report_json(const Diagnosis& diagnosis);

// For a pull request. Files under `checkout` are named relative to it.
std::string report_sarif(const Diagnosis& diagnosis, const std::string& checkout);
std::string report_github(const Diagnosis& diagnosis, const std::string& checkout);

// What did not finish, such as `test "saves" did not finish`.
std::string headline(const Finding& finding);
// "hung", "waiting" or "pending".
std::string_view verdict_of(const Finding& finding);
// Such as `ledgerLock._queue[0].resolve`.
std::string spelled_path(const std::vector<std::string>& names);

}  // namespace borescope::diagnose
