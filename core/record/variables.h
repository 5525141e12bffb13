#pragma once

// How `borescope run` tells a program, and all of its children, where to record.

namespace borescope::record {

constexpr const char* kSpoolVariable = "BORESCOPE_SPOOL";
// The same file as a descriptor of `borescope run`, in /proc, for when the program has deleted it.
constexpr const char* kSpoolLinkVariable = "BORESCOPE_SPOOL_LINK";
// "always" or "never", for a run that does not leave it to the probe whether blocks are counted.
constexpr const char* kCountsVariable = "BORESCOPE_COUNTS";
// A sanitizer's runtime insists on being loaded first, unless ASAN_OPTIONS tells it not to check.
constexpr const char* kSanitizerOption = "verify_asan_link_order=0";

}  // namespace borescope::record
