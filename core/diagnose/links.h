#pragma once

#include "core/diagnose/wait_graph.h"

namespace borescope::diagnose {

// Spells a chain of promises as the waits that a programmer wrote: `chain` and `cycle_to`.
void add_links(const WaitGraph::Chain& chain, Finding& finding);

}  // namespace borescope::diagnose
