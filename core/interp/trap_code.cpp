#include "core/interp/trap_code.h"

namespace borescope::interp {

std::string_view to_string(TrapCode code) {
  switch (code) {
    case TrapCode::kUnreachable:
      return "unreachable";
    case TrapCode::kDivideByZero:
      return "integer divide by zero";
    case TrapCode::kIntegerOverflow:
      return "integer overflow";
    case TrapCode::kInvalidConversion:
      return "invalid conversion to integer";
    case TrapCode::kMemoryBounds:
      return "out of bounds memory access";
    case TrapCode::kTableBounds:
      return "out of bounds table access";
    case TrapCode::kArrayBounds:
      return "out of bounds array access";
    case TrapCode::kUndefinedElement:
      return "undefined element";
    case TrapCode::kUninitializedElement:
      return "uninitialized element";
    case TrapCode::kCallTypeMismatch:
      return "indirect call type mismatch";
    case TrapCode::kNullReference:
      return "null reference";
    case TrapCode::kNullFunction:
      return "null function reference";
    case TrapCode::kNullStruct:
      return "null structure reference";
    case TrapCode::kNullArray:
      return "null array reference";
    case TrapCode::kNullI31:
      return "null i31 reference";
    case TrapCode::kNullException:
      return "null exception reference";
    case TrapCode::kCastFailure:
      return "cast failure";
    case TrapCode::kUnalignedAtomic:
      return "unaligned atomic";
    case TrapCode::kUnsharedWait:
      return "expected shared memory";
    case TrapCode::kEndlessWait:
      return "endless wait: there is no other thread to notify this one";
    case TrapCode::kOthersUnknown:
      return "the recording ends here, and what comes next depends on other threads";
    case TrapCode::kStackExhausted:
      return "call stack exhausted";
    case TrapCode::kHeapExhausted:
      return "GC heap exhausted";
    case TrapCode::kNone:
    case TrapCode::kCollectFirst:
      break;
  }
  return "";
}

}  // namespace borescope::interp
