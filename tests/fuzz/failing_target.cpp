// A libFuzzer target with a planted fault: it fails on any module that has a memory.

#include "fuzz/structure/outline.h"
#include "fuzz/support/target.h"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace borescope::fuzz;
  announce(as_text(data, size), "wasm disasm FILE");
  if (Outline(as_text(data, size)).count(Space::kMemory) != 0) fail({"it has a memory", "details"});
  return 0;
}
