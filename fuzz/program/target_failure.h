#pragma once

#include <string>

#include "fuzz/program/campaign.h"

namespace borescope::fuzz {

// Deals with a libFuzzer process that has failed, and left its log and its input in `folder`: saves
// the finding, minimised, and takes the input out of the corpus. Returns whether the search can go
// on, as it can after a crash inside V8.
Result<bool> triage_failure(const Campaign& campaign, const std::string& folder, int status);

}  // namespace borescope::fuzz
