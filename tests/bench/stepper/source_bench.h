#pragma once

namespace borescope {

// Each prints what it has measured.
void measure_conditional_breakpoint();
void measure_large_dwarf();

}  // namespace borescope
