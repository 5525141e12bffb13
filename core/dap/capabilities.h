#pragma once

namespace borescope::dap {

// The answer to `initialize`.
constexpr const char* kCapabilities = R"({
  "supportsConfigurationDoneRequest": true,
  "supportsStepBack": true,
  "supportsSteppingGranularity": true,
  "supportsFunctionBreakpoints": true,
  "supportsInstructionBreakpoints": true,
  "supportsDataBreakpoints": true,
  "supportsDataBreakpointBytes": true,
  "supportsConditionalBreakpoints": true,
  "supportsHitConditionalBreakpoints": true,
  "supportsLogPoints": true,
  "supportsExceptionInfoRequest": true,
  "exceptionBreakpointFilters": [{
    "filter": "throw",
    "label": "Thrown exceptions",
    "description": "Stop where an exception is thrown. Traps, panics and aborts always stop."
  }],
  "supportsDelayedStackTraceLoading": true,
  "supportsEvaluateForHovers": true,
  "supportsClipboardContext": true,
  "supportsValueFormattingOptions": true,
  "supportsReadMemoryRequest": true,
  "supportsDisassembleRequest": true,
  "supportsCancelRequest": true
})";

}  // namespace borescope::dap
