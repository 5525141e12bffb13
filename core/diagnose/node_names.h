#pragma once

// All that the diagnosis knows of Node by name.

#include "core/diagnose/state.h"

namespace borescope::diagnose {

inline bool is_made_in(const Promise& promise, std::string_view module) {
  return promise.stack->top() && promise.stack->top()->location.file.starts_with(module);
}

inline bool is_fetch(const Promise& promise) {
  return is_made_in(promise, "node:internal/deps/undici/");
}

// The promise that Node's loader got for a module's evaluation.
inline bool is_module_evaluation(const Promise& promise) {
  return promise.kind == Promise::Kind::kNative &&
         is_made_in(promise, "node:internal/modules/esm/module_job");
}

// A heap shows the same as a link from that promise to the module.
inline bool waits_for_a_module(const Promise& promise) {
  return is_module_evaluation(promise) ||
         (promise.owner && promise.owner->kind == Promise::Kind::kNative && promise.parent &&
          promise.parent->kind == Promise::Kind::kModule);
}

inline bool is_made_by_timers(const Promise& promise) {
  return is_made_in(promise, "node:timers/promises");
}

inline bool is_loader(const Place* frame) {
  return frame->location.file.starts_with("node:internal/modules/");
}

// Of a timer that was set.
inline bool repeats(const Note& note) {
  return note.name == "setInterval";
}

// A launcher, such as a test runner, stands in for the modules that it loads.
inline bool runs_a_launcher(const Isolate& isolate) {
  return trace::origin_of(isolate.entry) == trace::Origin::kLibrary;
}

// Nobody means these to come.
inline bool is_trouble(std::string_view event) {
  return event == "error" || event == "abort" || event.starts_with("SIG") ||
         event == "uncaughtException" || event == "unhandledRejection" || event == "disconnect";
}

inline bool is_event_of_data(std::string_view event) {
  return event == "data" || event == "readable" || event == "drain";
}

// After one of these, an emitter has little more to say.
inline bool is_last_event(std::string_view event) {
  return event == "close" || event == "end" || event == "finish" || event == "exit" ||
         event == "error" || event == "aborted";
}

}  // namespace borescope::diagnose
