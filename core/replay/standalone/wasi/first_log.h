#pragma once

// A log of version 1 holds only what came from outside: the bytes of five calls. Its run knew no
// files, and had fixed answers for the standard streams, which must be given again as they were.

#include "core/replay/standalone/outside_world.h"
#include "core/replay/standalone/wasi/process.h"

namespace borescope::replay::wasi {

bool was_answered_in_first_log(const Definition& definition);
// Nothing if the log has ended.
std::optional<Errno> answer_from_first_log(const Definition& definition, Call& call,
                                           Process& process, OutsideWorld& log);

}  // namespace borescope::replay::wasi
