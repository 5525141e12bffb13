#pragma once

// The one table of what probes record. A spool embeds it, the trace is written from that copy, and
// the JSON Schema is derived from it. New rows go at the end and released ones stay as they are, so
// that a host with an older library can write to a newer spool.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/record/facts.h"

namespace borescope::record {

// X(id, name, category, shape, fields, description)
//
// Shapes: X a slice, b a span that overlaps others, i an instant, C a counter, T a row of a state
// table. Only the first four are on the timeline, and only they are evicted by the size cap.
//
// Fields are 64-bit words: "name" is a number, and "name=a|b" a choice. The other types are
//   :id    a number, left out when zero     :str   an interned string, left out when zero
//   :bool  true or false                    :ns    a duration, written as microseconds
//   :time  a moment, written like `ts`      :real  the bits of a double
//   :data  a string of any length, not interned
// and, only in last place, bytes that follow the words: ":text", and ":list" for 64-bit ids.
// A field called `name` or `category` replaces the event's own.
// clang-format off
#define BORESCOPE_EVENTS(X)                                                                        \
  X(kLoopTurn, "loop.turn", "loop", 'X', "isolate:id", "One turn of libuv's loop.")                \
  X(kLoopWait, "loop.wait", "loop", 'X', "isolate:id", "The loop is blocked, waiting for work.")   \
  X(kLoopPump, "loop.pump", "loop", 'X',                                                           \
    "isolate:id wait=" BORESCOPE_CHOICES(BORESCOPE_PUMP_WAITS) " ran_task:bool blocked_us:ns",     \
    "One call of PumpMessageLoop.")                                                                \
  X(kTaskPost, "task.post", "task", 'X', "task:id label:str " BORESCOPE_TASK_KIND " job:id",       \
    "V8 posts a task, from the place that the label names. A flow leads to its run.")              \
  X(kTaskQueued, "task.queued", "task", 'b',                                                       \
    "task:id label:str " BORESCOPE_TASK_KIND " job:id isolate:id delay_us:ns never_ran:bool",      \
    "A task between its post and its run. The label names who posted it.")                         \
  X(kTaskRun, "task.run", "task", 'X',                                                             \
    "task:id label:str " BORESCOPE_TASK_KIND " job:id queue_delay_us:ns",                          \
    "A task runs. The label names who posted it.")                                                 \
  X(kTaskQueue, "task.queue", "task", 'C', "depth isolate:id", "Foreground tasks that wait to run.")\
  X(kMicrotaskDrain, "microtask.drain", "microtask", 'X', "isolate:id count reactions promises_made",\
    "One run of a microtask queue.")                                                               \
  X(kPromise, "promise", "promise", 'b',                                                           \
    "promise:id isolate:id stack:id kind=" BORESCOPE_CHOICES(BORESCOPE_PROMISE_KINDS)              \
    " state=" BORESCOPE_CHOICES(BORESCOPE_PROMISE_STATES) " parent:id owner:id"                    \
    " link=" BORESCOPE_CHOICES(BORESCOPE_PROMISE_LINKS)                                            \
    " scope:id top_level:id collected:bool rounds",                                                \
    "The life of a promise. It waits for `parent`, and `owner` waits for it in the way of `link`.")\
  X(kPendingPromises, "promise.pending", "promise", 'C', "count", "Promises not yet settled.")     \
  X(kWasmJob, "wasm.job", "wasm.compile", 'b',                                                     \
    "job:id label:str mode=" BORESCOPE_CHOICES(BORESCOPE_WASM_MODES) " isolate:id bytes:id"        \
    " outcome=" BORESCOPE_CHOICES(BORESCOPE_WASM_OUTCOMES)                                         \
    " promise:id stack:id compiled:bool error:text",                                               \
    "A Wasm compile job, from the call to its result or the settling of its promise.")             \
  X(kWasmPhase, "wasm.phase", "wasm.compile", 'X', "name:str job:id label:str",                    \
    "A phase of compiling, under V8's own name: wasm.DecodeModule, wasm.CompileLazy and so on.")   \
  X(kWasmCall, "wasm.call", "wasm.call", 'X', "instance:id call label:str",                        \
    "A recorded call into a Wasm instance.")                                                       \
  X(kGcPause, "gc.pause", "gc", 'X', "isolate:id label:str heap_bytes freed_bytes marking_us:ns",  \
    "A garbage collection. The label is its kind, and `heap_bytes` what is in use after it.")      \
  X(kHeap, "heap", "gc", 'C', "bytes", "The heap in use, before and after each collection.")       \
  X(kScriptRun, "script.run", "script", 'X', "isolate:id label:str threw:bool",                    \
    "The top level of a script runs.")                                                             \
  X(kScriptError, "script.error", "script", 'i', "kind=uncaught|unhandled-rejection text:text",    \
    "An error that the program did not catch.")                                                    \
  X(kConsoleMessage, "console.message", "console", 'i', "level=log|error text:text",               \
    "Output of `console`, cut at 4,000 bytes.")                                                    \
  X(kIsolateAttach, "isolate.attach", "script", 'i', "isolate:id", "Probes attach to an isolate.") \
  X(kHostSpan, "host.span", "host", 'X', "name:str", "A span that the host named.")                \
  X(kHostCounter, "host.counter", "host", 'C', "name:str value:real",                              \
    "A counter that the host named.")                                                              \
  X(kChunk, "chunks", "", 'T', "string:id offset bytes:text", "A piece of a string.")              \
  X(kAttachment, "attachments", "", 'T', "name:str data:id", "Bytes that a trace carries.")        \
  X(kProcess, "processes", "", 'T', "name:str engine:str", "A traced process.")                    \
  X(kProcessExit, "exits", "", 'T', "", "A traced process calls exit().")                          \
  X(kThread, "threads", "", 'T', "name:str", "A thread that recorded something.")                  \
  X(kLimit, "limits", "", 'T', "reason:str", "A remark of the Wasm recorder's.")                   \
  X(kScript, "scripts", "", 'T', "script:id name:str source:id map_url:str", "A script.")          \
  X(kLocation, "locations", "", 'T', "location:id script:id line column function:str",             \
    "A place in a script.")                                                                        \
  X(kStack, "stacks", "", 'T', "stack:id frames:list", "Locations, innermost first.")              \
  X(kIsolate, "isolates", "", 'T',                                                                 \
    "isolate:id host=" BORESCOPE_CHOICES(BORESCOPE_HOST_KINDS)                                     \
    " worker promises=" BORESCOPE_CHOICES(BORESCOPE_PROMISE_MODES)                                 \
    " entry:str ending=" BORESCOPE_CHOICES(BORESCOPE_ISOLATE_ENDINGS)                              \
    " exit_code pumps last_pump:time last_microtask:time call_began:time"                          \
    " policy=" BORESCOPE_CHOICES(BORESCOPE_MICROTASK_POLICIES) " call_thread",                     \
    "An isolate, as it was last seen. `worker` is Node's threadId.")                               \
  X(kRetiredNote, "notes", "", 'T',                                                                \
    "promise:id isolate:id what=timer-set|timer-cleared|listens|emitted-before|emitted|"           \
    "listener-removed|resolved-again|timer-unref|own-microtask-queue|rejected|passed|blocks|"      \
    "unheard|thrown|queued "                                                                       \
    "subject:str name:str stack:id other_stack:id count",                                          \
    "Only the first release writes it, in place of `past`.")                                       \
  X(kRoot, "roots", "", 'T',                                                                       \
    "scope:id isolate:id kind=" BORESCOPE_CHOICES(BORESCOPE_SCOPE_KINDS)                           \
    " promise:id abandoned:bool name:str text:text",                                               \
    "Something that is meant to finish. Promises made on its behalf carry its `scope`.")           \
  X(kCapture, "captures", "", 'T',                                                                 \
    "isolate:id serial answered=" BORESCOPE_CHOICES(BORESCOPE_ANSWERS)                             \
    " snapshot=" BORESCOPE_CHOICES(BORESCOPE_SNAPSHOTS)                                            \
    " stack:id reacting:bool loop_alive:bool heap_bytes pause_us:ns",                              \
    "An isolate was asked for its state.")                                                         \
  X(kRetiredHolder, "holders", "", 'T',                                                            \
    "promise:id reach=nobody|path|behind|waiter path:str waits_for:id "                            \
    "kind=none|timer|emitter|worker|child|signal|native live:bool subject:str detail:str "         \
    "stack:id peer:id",                                                                            \
    "Only the first release writes it, in place of `resolvers` and `objects`.")                    \
  X(kNativeStack, "native_stacks", "", 'T', "thread serial frames:str",                            \
    "The C++ frames of a thread, one on each line, innermost first.")                              \
  X(kModule, "modules", "", 'T', "path:str build_id:str bias:str end:str",                         \
    "A loaded ELF file. An address from `bias` to `end`, less `bias`, is an offset in it. In hex.")\
  X(kNote, "past", "", 'T',                                                                        \
    "promise:id isolate:id what=" BORESCOPE_CHOICES(BORESCOPE_NOTE_KINDS)                          \
    " subject:str name:str stack:id other_stack:id count scope:id",                                \
    "A past event that may explain why a promise, or any of the isolate's, is pending.")           \
  X(kResolver, "resolvers", "", 'T',                                                               \
    "promise:id reach=" BORESCOPE_CHOICES(BORESCOPE_REACHES) " path:str waits_for:id",             \
    "What can still settle a promise. `path` has one name on each line.")                          \
  X(kObject, "objects", "", 'T',                                                                   \
    "promise:id isolate:id relation=" BORESCOPE_CHOICES(BORESCOPE_RELATIONS)                       \
    " kind=" BORESCOPE_CHOICES(BORESCOPE_OBJECT_KINDS)                                             \
    " state=" BORESCOPE_CHOICES(BORESCOPE_OBJECT_STATES)                                           \
    " live:bool unref:bool subject:str name:str stack:id last_stack:id peer:id amount",            \
    "An object of class `subject`, made at `stack` and last stopped at `last_stack`. `peer` is a " \
    "pid or a threadId. A socket's `name` is its peer, its `amount` its own port, and its `peer` " \
    "the scope of the request that it serves.")                                                    \
  X(kBuiltinCall, "builtin_calls", "", 'T',                                                        \
    "at:id builtin=" BORESCOPE_CHOICES(BORESCOPE_BUILTINS),                                        \
    "The built-in function that the stack `at` had called.")                                       \
  X(kGap, "gaps", "", 'T', "what=" BORESCOPE_CHOICES(BORESCOPE_GAPS) " subject:str",               \
    "Something that this recording lacks.")                                                        \
  X(kCounting, "countings", "", 'T', "isolate:id state=" BORESCOPE_CHOICES(BORESCOPE_COUNTINGS),   \
    "Whether an isolate counts the blocks that run, from this moment.")                            \
  X(kCounts, "counts", "", 'T', "isolate:id script:id ranges:data",                                \
    "How often a script's blocks ran since its last row: a start, an end and a count for each, "   \
    "outer ones first, in UTF-16 units.")                                                          \
  X(kLook, "looks", "", 'T', "isolate:id watched_us:ns by_likeness unplaced",                      \
    "An isolate's promises were read from its heap. Each one's time is that of the first of two "  \
    "looks, `watched_us` apart, that saw it. The counts are of awaits that were not looked up.")   \
  X(kHandle, "handles", "", 'T',                                                                   \
    "isolate:id kind=" BORESCOPE_CHOICES(BORESCOPE_HANDLE_KINDS)                                   \
    " name:str stack:id amount count age_us:ns",                                                   \
    "`count` like things that hold the loop open. `stack` led to them, the oldest `age_us` ago.")  \
  X(kScriptShift, "script_shifts", "", 'T', "script:id lines:real columns:real",                   \
    "What the host has V8 add to a script's lines, and to the columns of its first one.")          \
  X(kCrowd, "crowds", "", 'T', "promise:id count",                                                 \
    "`count` more promises wait just as this one does, and have no rows of their own.")

#define BORESCOPE_TASK_KIND "kind=" BORESCOPE_CHOICES(BORESCOPE_TASK_KINDS)
// clang-format on

enum class Event : std::uint16_t {
  kNone,
#define BORESCOPE_EVENT_ID(id, ...) id,
  BORESCOPE_EVENTS(BORESCOPE_EVENT_ID)
#undef BORESCOPE_EVENT_ID
};

struct EventInfo {
  std::string_view name;
  std::string_view category;
  char shape;
  std::string_view fields;
  std::string_view description;
};

inline constexpr EventInfo kEventTable[] = {{"none", "", 'T', "", ""},
#define BORESCOPE_EVENT_INFO(id, ...) {__VA_ARGS__},
                                            BORESCOPE_EVENTS(BORESCOPE_EVENT_INFO)
#undef BORESCOPE_EVENT_INFO
};

constexpr const EventInfo& info(Event event) {
  return kEventTable[static_cast<std::size_t>(event)];
}

// Never defined: to reach it during constant evaluation is a compile error.
std::size_t not_in_the_event_table();

// The position of `name` in `list`, whose items end at `separator`.
constexpr std::size_t position_in(std::string_view list, std::string_view name, char separator) {
  for (std::size_t position = 0;; ++position) {
    const std::string_view item = list.substr(0, list.find(separator));
    if (item.substr(0, item.find_first_of(":=")) == name) return position;
    if (item.size() == list.size()) return not_in_the_event_table();
    list.remove_prefix(item.size() + 1);
  }
}

consteval std::size_t field(Event event, std::string_view name) {
  return position_in(info(event).fields, name, ' ');
}

}  // namespace borescope::record
