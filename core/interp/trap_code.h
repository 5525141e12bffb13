#pragma once

#include <cstdint>
#include <string_view>

namespace borescope::interp {

enum class TrapCode : std::uint8_t {
  kNone,
  kUnreachable,
  kDivideByZero,
  kIntegerOverflow,
  kInvalidConversion,
  kMemoryBounds,
  kTableBounds,
  kArrayBounds,
  kUndefinedElement,
  kUninitializedElement,
  kCallTypeMismatch,
  kNullReference,
  kNullFunction,
  kNullStruct,
  kNullArray,
  kNullI31,
  kNullException,
  kCastFailure,
  kUnalignedAtomic,
  kUnsharedWait,
  kEndlessWait,
  kOthersUnknown,
  kStackExhausted,
  kHeapExhausted,
  kCollectFirst,  // Not a trap: the instruction is tried again after a collection.
};

// In the words of the specification's tests, where they have any.
std::string_view to_string(TrapCode code);

}  // namespace borescope::interp
