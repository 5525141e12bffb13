#pragma once

// How the preloaded shim calls the probe for the Boehm collector.

namespace borescope::bdwgc {

// Takes dlopen's handle of the collector. It has room for one event callback, so the result is
// where the host's own is kept from now on, or null if nothing records.
using Attach = void** (*)(void* collector);

constexpr const char* kAttachSymbol = "borescope_attach_bdwgc";

}  // namespace borescope::bdwgc
