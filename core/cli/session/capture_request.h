#pragma once

#include <cstdint>

#include "core/record/spool_file.h"

namespace borescope::cli {

// Has every process that writes to `spool` bring its state up to date, and waits for them. With
// `stopping`, they then hold still until release_processes(). False if one stopped answering.
bool request_capture(record::SpoolFile& spool, std::uint64_t snapshot_limit_bytes, bool stopping);
void release_processes(record::SpoolFile& spool);

}  // namespace borescope::cli
