#pragma once

#include <span>

#include "core/inspector/rows.h"
#include "core/inspector/waits.h"

namespace borescope::inspector {

// Adds those scripts of the program's that wait for nothing, and yet may be to blame: they name an
// object or function whose call is awaited, such as a lock, or import a module that is waiting.
void write_related_sources(Halt& halt, std::span<Wait* const> waits, Rows& rows);

}  // namespace borescope::inspector
