#pragma once

#include <node.h>

#include "probes/node/loop_probe.h"
#include "probes/node/node_host.h"
#include "probes/v8/roots.h"

namespace borescope::probe {

// What the addon adds to the probe of Node's main thread or of a worker.
struct NodeProbe {
  // Null on a thread that is not traced.
  static NodeProbe*& current();

  IsolateProbe& probe;
  NodeHost host;
  LoopProbe loop;
  Roots roots;
  node::AsyncCleanupHookHandle cleanup;
};

// The native half of the scripts in js/, whose `Host` type describes it.
v8::Local<v8::Object> make_bindings(v8::Local<v8::Context> context);

}  // namespace borescope::probe
