#pragma once

// libborescope_wasm.so: the parts of the Wasm recorder that know nothing of V8. A probe loads it
// when it is to record, and so needs no decoder, nor the compiler that builds one.

#include <cstddef>
#include <cstdint>

namespace borescope::probe {

constexpr const char* kRecorderLibraryFile = "libborescope_wasm.so";
// Its one symbol. The number changes with this header, and with the natives that the script uses.
#define BORESCOPE_RECORDER_LIBRARY borescope_wasm_recorder_1

struct RecorderLibrary {
  // The two sides may have different C++ libraries.
  struct Bytes {
    const char* data;
    std::size_t size;
  };
  // As recording::ModulePlan.
  struct Plan {
    Bytes attachment, json, rewritten, bridge;
  };

  // A function of (natives, builtins) that returns a Recorder: see js/types.d.ts.
  const char* script;
  // Calls `take` once, with a plan that lasts as long as that call.
  void (*plan)(Bytes module, void (*take)(const Plan& plan, void* taker), void* taker);
  std::uint64_t (*hash)(Bytes memory);
};

}  // namespace borescope::probe
