#pragma once

namespace borescope::probe {

// Starts, once, the thread that takes requests for a capture from the spool and has each isolate
// answer. It also keeps the spool's clock going while the program records nothing.
void start_watcher();

// Does the same on the calling thread, for this process alone. False if no isolate is attached.
bool capture_now();

// Whether this thread has just run a task whose only purpose was to answer. Resets the mark.
bool take_wake_task_mark();

}  // namespace borescope::probe
