#pragma once

#include <v8.h>

#include <algorithm>
#include <cstdint>

namespace borescope::probe {

// Where the code of V8's builtins lies. With short builtin calls an isolate runs a copy of it, and
// some versions tell only of the original. The entry stub's bytes then show where the copy begins.
class BuiltinCode {
 public:
  explicit BuiltinCode(v8::Isolate* isolate) {
    const void* start = nullptr;
    isolate->GetEmbeddedCodeRange(&start, &size_);
    copy_ = original_ = static_cast<const char*>(start);
    const v8::MemoryRange entry = isolate->GetJSEntryStubs().js_entry_stub.code;
    if (contains(entry.start)) return;
    const auto* stub = static_cast<const char*>(entry.start);
    const char* end = original_ + size_;
    const char* found = std::search(original_, end, stub, stub + entry.length_in_bytes);
    if (found != end) copy_ = stub - (found - original_);
  }

  bool contains(const void* address) const {
    const auto is_after = [&](const char* start) {
      return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start) <
             size_;
    };
    return is_after(copy_) || is_after(original_);
  }

 private:
  const char* original_;
  const char* copy_;
  std::size_t size_ = 0;
};

}  // namespace borescope::probe
