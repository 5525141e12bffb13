#pragma once

#include <string>
#include <string_view>

#include "core/trace/export/spool.h"

namespace borescope::trace {

constexpr std::size_t kMaxNameBytes = 4000;

// Appends one field of a record as a JSON value.
void append_field(std::string& json, const Spool& spool, const RecordSet& set,
                  const SpoolRecord& record, std::size_t field);

// "AsyncCompileJob::StartForegroundTask" for a C++ signature, without V8's namespaces.
std::string short_function_name(std::string_view signature);

}  // namespace borescope::trace
