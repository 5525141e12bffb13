#pragma once

namespace borescope::preload {

// Has the shim follow into every program that this process runs, even one that is given an
// environment of its own. What had to be added to ours for that is taken out again here, except
// what a probe that `will_record` still needs.
void follow_children(bool will_record);

}  // namespace borescope::preload
