#pragma once

#include <v8-platform.h>

#include <memory>

// V8's platform interface changes from one minor version to the next. So the wrappers are templates
// that define the methods of every version, without `override`: one that overrides nothing in this
// V8 is never instantiated. These are the types that some versions lack.
namespace v8 {
class ScopedBoostablePriority;
class SourceLocation;
class ThreadIsolatedAllocator;
class ZoneBackingAllocator;
}  // namespace v8

namespace borescope::probe {

// A runner that records each task and passes it on to `host`.
std::shared_ptr<v8::TaskRunner> recording_runner(v8::Isolate* isolate,
                                                 std::shared_ptr<v8::TaskRunner> host);

}  // namespace borescope::probe
