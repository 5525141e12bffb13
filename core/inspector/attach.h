#pragma once

// Asks a process that was never traced, through V8's inspector, and adds what its heap shows to a
// spool as the facts that the probes would have recorded. The process is left as it was found.

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/error.h"
#include "core/trace/export/spool.h"
#include "core/trace/export/spool_export.h"

namespace borescope::inspector {

struct Options {
  std::optional<double> seconds_between_looks;  // Without it, there is one look.
  std::uint64_t snapshot_limit_bytes = record::kDefaultSnapshotLimitBytes;
  std::function<void(const std::string&)> tell;  // Shows the user what is going on.
  bool ignores_memory = false;
};

// A Node on this machine, or the address of an inspector: "HOST:PORT", or a target's ws:// URL.
using Subject = std::variant<pid_t, std::string>;

// Adds the working directory, and any thread that could not be read, to `run`.
Result<> attach(const Subject& subject, const Options& options, trace::Spool& spool,
                trace::RunFacts& run);

struct ListedTarget {
  std::string type;
  std::string title;
  std::string url;  // Empty for one that is reached only through the target before it.
};

Result<std::vector<ListedTarget>> list(const Subject& subject, const Options& options);

}  // namespace borescope::inspector
