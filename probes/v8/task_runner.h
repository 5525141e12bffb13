#pragma once

#include <v8-platform.h>
#include <v8-version.h>

#include <memory>

// V8's platform interface changes from version to version.
#define BORESCOPE_V8_AT_LEAST(major, minor) \
  (V8_MAJOR_VERSION * 100 + V8_MINOR_VERSION >= (major) * 100 + (minor))

namespace borescope::probe {

// A runner that records each task and passes it on to `host`.
std::shared_ptr<v8::TaskRunner> recording_runner(v8::Isolate* isolate,
                                                 std::shared_ptr<v8::TaskRunner> host);

}  // namespace borescope::probe
