#include "core/replay/playback/trap_words.h"

#include <algorithm>
#include <vector>

#include "core/interp/trap_code.h"

namespace borescope::replay {

bool is_same_trap(std::string_view v8_message, std::string_view our_message) {
  using enum interp::TrapCode;
  struct Meaning {
    std::string_view v8_message;
    std::vector<interp::TrapCode> codes;
  };
  static const Meaning kMeanings[] = {
      {"unreachable", {kUnreachable}},
      {"memory access out of bounds", {kMemoryBounds, kUnalignedAtomic}},
      {"operation does not support unaligned accesses", {kUnalignedAtomic, kMemoryBounds}},
      {"divide by zero", {kDivideByZero}},
      {"remainder by zero", {kDivideByZero}},
      {"divide result unrepresentable", {kIntegerOverflow}},
      {"float unrepresentable in integer range", {kIntegerOverflow, kInvalidConversion}},
      {"table index is out of bounds", {kTableBounds, kUndefinedElement}},
      {"null function", {kUninitializedElement, kNullFunction}},
      {"function signature mismatch", {kCallTypeMismatch, kUninitializedElement}},
      {"null function or function signature mismatch", {kUninitializedElement, kCallTypeMismatch}},
      {"dereferencing a null pointer",
       {kNullReference, kNullFunction, kNullStruct, kNullArray, kNullI31, kNullException}},
      {"illegal cast", {kCastFailure}},
      {"array element access out of bounds", {kArrayBounds}},
      {"data segment out of bounds", {kMemoryBounds, kArrayBounds}},
      {"element segment out of bounds", {kTableBounds, kArrayBounds}},
  };
  const auto* meaning = std::ranges::find(kMeanings, v8_message, &Meaning::v8_message);
  return v8_message == our_message || meaning == std::end(kMeanings) ||
         std::ranges::any_of(meaning->codes, [&](interp::TrapCode code) {
           return our_message.starts_with(to_string(code));
         });
}

}  // namespace borescope::replay
