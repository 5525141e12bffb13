#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fuzz/program/campaign.h"

namespace borescope::fuzz {

// Null for a subject whose blocks are not known.
using BlockTables = std::vector<std::unique_ptr<SharedBlockTable>>;

// One worker: libFuzzer's search for modules on which a subject and Borescope's decoder disagree.
// It saves its own findings, prints its counts as a libFuzzer target does, and ends the process.
// An exception must not unwind into the frames that it was forked with.
[[noreturn]] void compare_subjects(const Campaign& campaign, const BlockTables& tables,
                                   std::vector<std::string> arguments, bool tries_limits) noexcept;

}  // namespace borescope::fuzz
