#pragma once

// Each closed set of values that a record can hold, defined once. A list gives the C++ enum, the
// choices in the event table and the schema, and the constants of the probe's scripts.

#include <cstdint>
#include <optional>
#include <string_view>

// A list calls F for its first value and X for the others, each with an enumerator and a name.
// clang-format off
#define BORESCOPE_PROMISE_KINDS(F, X)                                                              \
  F(kMade, "made") X(kNative, "native") X(kAsync, "async") X(kThen, "then") X(kAwait, "await")     \
  X(kModule, "module")

#define BORESCOPE_PROMISE_STATES(F, X)                                                             \
  F(kPending, "pending")                                                                           \
  X(kRunning, "running")     /* Its reaction is running. */                                        \
  X(kResolving, "resolving") /* Just resolved: it has settled, unless the value is a thenable. */  \
  X(kAdopted, "adopted") X(kFulfilled, "fulfilled") X(kRejected, "rejected")

// How a promise's owner waits for it.
#define BORESCOPE_PROMISE_LINKS(F, X)                                                              \
  F(kNone, "none") X(kAwait, "await") X(kMember, "member") X(kAdoption, "adoption")                \
  X(kExecutor, "executor") X(kNested, "nested")

// The built-in function that made a promise, where that matters.
#define BORESCOPE_BUILTINS(F, X)                                                                   \
  F(kOther, "other") X(kRace, "race") X(kAny, "any") X(kCatch, "catch") X(kFinally, "finally")     \
  X(kGeneratorNext, "generator-next") X(kGeneratorReturn, "generator-return")                      \
  X(kWaitAsync, "wait-async")

#define BORESCOPE_HOST_KINDS(F, X) F(kEmbedder, "embedder") X(kNode, "node")
#define BORESCOPE_PROMISE_MODES(F, X) F(kOff, "off") X(kWaits, "waits") X(kAll, "all")
#define BORESCOPE_ISOLATE_ENDINGS(F, X)                                                            \
  F(kNone, "none") X(kIdle, "idle") X(kExit, "exit") X(kError, "error") X(kDisposed, "disposed")
#define BORESCOPE_MICROTASK_POLICIES(F, X)                                                         \
  F(kExplicit, "explicit") X(kScoped, "scoped") X(kAuto, "auto")
#define BORESCOPE_PUMP_WAITS(F, X) F(kDoNotWait, "kDoNotWait") X(kWaitForWork, "kWaitForWork")
#define BORESCOPE_TASK_KINDS(F, X)                                                                 \
  F(kForeground, "foreground") X(kDelayed, "delayed") X(kIdle, "idle") X(kWorker, "worker")        \
  X(kDelayedWorker, "delayed-worker") X(kJob, "job")
#define BORESCOPE_WASM_MODES(F, X) F(kSync, "sync") X(kAsync, "async") X(kStreaming, "streaming")
#define BORESCOPE_WASM_OUTCOMES(F, X)                                                              \
  F(kPending, "pending") X(kSucceeded, "succeeded") X(kFailed, "failed") X(kUnknown, "unknown")
#define BORESCOPE_SCOPE_KINDS(F, X)                                                                \
  F(kScript, "script") X(kTest, "test") X(kRequest, "request")                                     \
  X(kResponse, "response") X(kEventStream, "event-stream") /* Begun, and last written at `ts`. */

// How an isolate's thread came to take its picture.
#define BORESCOPE_ANSWERS(F, X)                                                                    \
  F(kNo, "no") X(kTask, "task") X(kInterrupt, "interrupt") X(kEnd, "end")
#define BORESCOPE_SNAPSHOTS(F, X)                                                                  \
  F(kUnneeded, "unneeded") X(kTaken, "taken") X(kTooLarge, "too-large") X(kDisabled, "disabled") \
  X(kNoMemory, "no-memory") X(kNoTime, "no-time")

// Who can reach a promise's resolver.
#define BORESCOPE_REACHES(F, X)                                                                    \
  F(kNobody, "nobody") X(kPath, "path")                                                            \
  X(kBehind, "behind") /* Only what waits for another promise. */                                  \
  X(kWaiter, "waiter") /* Only what waits for this one. */

// Of an emitter's note, `subject` is the class, `name` the event and `other_stack` where it was
// made.
#define BORESCOPE_NOTE_KINDS(F, X)                                                                 \
  F(kTimerSet, "timer-set")             /* `count` is its delay. */                                \
  X(kTimerCleared, "timer-cleared")     /* `other_stack` set it. */                                \
  X(kTimerUnref, "timer-unref")                                                                    \
  X(kListens, "listens")                                                                           \
  X(kEmittedBefore, "emitted-before")   /* Noted where the late listener was added. */             \
  X(kEmitted, "emitted")                /* A last event, or one that nobody heard. */              \
  X(kUnheard, "unheard")                /* `other_stack` emitted it before the listener came. */   \
  X(kListenerRemoved, "listener-removed")                                                          \
  X(kResolvedAgain, "resolved-again")                                                              \
  X(kOwnMicrotaskQueue, "own-microtask-queue")                                                     \
  X(kRejected, "rejected")              /* `other_stack` made the promise, in scope `scope`. */    \
  X(kThrown, "thrown")                                                                             \
  X(kPassed, "passed")                  /* `count` promises from this stack have settled. */       \
  X(kReturned, "returned")              /* Likewise, of an async function's calls. */              \
  X(kBlocks, "blocks")                  /* On the way in and out: an odd count is under way. */    \
  X(kQueued, "queued")                  /* Where the latest of many microtasks came from. */       \
  X(kPrinted, "printed")                /* The latest output. */                                   \
  X(kTimerRef, "timer-ref")             /* It undoes the unref at `other_stack`. */

#define BORESCOPE_OBJECT_KINDS(F, X)                                                               \
  F(kEmitter, "emitter") X(kTimer, "timer") X(kStream, "stream") X(kWebStream, "web-stream")       \
  X(kSocket, "socket") X(kServer, "server") X(kWorker, "worker") X(kChild, "child")                \
  X(kPort, "port") X(kProcess, "process") X(kAbortSignal, "abort-signal")                          \
  X(kOperation, "operation") /* A request of the host's that is under way. */

// How an object bears on a promise.
#define BORESCOPE_RELATIONS(F, X)                                                                  \
  F(kHolder, "holder") X(kUpstream, "upstream") X(kDownstream, "downstream")                       \
  X(kOpen, "open") /* On none: it is a connection of the isolate's. */                             \
  X(kClients, "clients") /* It is the connection of the client that keeps the resolver. */

#define BORESCOPE_OBJECT_STATES(F, X)                                                              \
  F(kOpen, "open")                                                                                 \
  X(kOnce, "once") X(kRepeating, "repeating") /* Timers, of `amount` ms. */                        \
  X(kOver, "over")                      /* Fired, cleared or exited. */                            \
  X(kClosed, "closed")                  /* It has emitted its last event, `name`. */               \
  X(kFailed, "failed")                  /* It was destroyed by the error `name`. */                \
  X(kClosing, "closing")                /* A server, with `amount` connections left. */            \
  X(kUnread, "unread")                  /* `amount` is buffered. */                                \
  X(kPaused, "paused")                                                                             \
  X(kOwesCallback, "owes-callback")     /* Its method `name` has not called back. */               \
  X(kOwesData, "owes-data")             /* It was asked to read, and has pushed nothing. */        \
  X(kUnended, "unended")                /* Nothing is piped into it, and it was not ended. */      \
  X(kAwaitsUpstream, "awaits-upstream")                                                            \
  X(kAwaitsDownstream, "awaits-downstream")                                                        \
  X(kOutputFull, "output-full")         /* A child, whose stream `name` nobody reads. */           \
  X(kInputOpen, "input-open")           /* A child, whose stdin got `amount` bytes and no end. */

// What holds an event loop open.
#define BORESCOPE_HANDLE_KINDS(F, X)                                                               \
  F(kOther, "other") X(kOperation, "operation") /* `name` is Node's own for it. */                 \
  X(kTimeout, "timeout") X(kInterval, "interval") /* Of `amount` ms. */                            \
  X(kUnseenTimer, "unseen-timer") X(kImmediate, "immediate")                                       \
  X(kServer, "server") X(kDatagram, "datagram") /* `name` is its address, */                       \
  X(kConnection, "connection") X(kAccepted, "accepted") /* its peer's or its server's, */          \
  X(kWatcher, "watcher") X(kPoller, "poller") X(kInput, "input") X(kOutput, "output")              \
  X(kChild, "child") X(kWorker, "worker") /* `amount` is its pid or threadId. */                   \
  X(kPort, "port") X(kChannel, "channel")

// What a recording lacks.
#define BORESCOPE_GAPS(F, X)                                                                       \
  F(kNodeHooks, "node-hooks") X(kNodeInternal, "node-internal") X(kV8Internal, "v8-internal")      \
  X(kPlatform, "platform") X(kContextHooks, "context-hooks") X(kWasmRecorder, "wasm-recorder")     \
  X(kStacks, "stacks") X(kGuestIsolate, "guest-isolate")                                           \
  X(kNodeOptions, "node-options")       /* These three ran untraced, and `subject` names them. */  \
  X(kNodeBuild, "node-build") X(kWorkerOptions, "worker-options")                                  \
  X(kDrains, "drains")

// Why an isolate has, or lacks, counts of the blocks that ran.
#define BORESCOPE_COUNTINGS(F, X)                                                                  \
  F(kOff, "off") X(kOn, "on")                                                                      \
  X(kCostly, "costly")                  /* Left out or stopped, for speed. */                      \
  X(kInUse, "in-use")                   /* The program has a use for V8's counters or cache. */

#define BORESCOPE_FACTS(T)                                                                         \
  T(PromiseKind, BORESCOPE_PROMISE_KINDS) T(PromiseState, BORESCOPE_PROMISE_STATES)                \
  T(PromiseLink, BORESCOPE_PROMISE_LINKS) T(Builtin, BORESCOPE_BUILTINS)                           \
  T(HostKind, BORESCOPE_HOST_KINDS) T(PromiseMode, BORESCOPE_PROMISE_MODES)                        \
  T(IsolateEnding, BORESCOPE_ISOLATE_ENDINGS) T(MicrotaskPolicy, BORESCOPE_MICROTASK_POLICIES)     \
  T(PumpWait, BORESCOPE_PUMP_WAITS) T(TaskKind, BORESCOPE_TASK_KINDS)                              \
  T(WasmMode, BORESCOPE_WASM_MODES) T(WasmOutcome, BORESCOPE_WASM_OUTCOMES)                        \
  T(ScopeKind, BORESCOPE_SCOPE_KINDS) T(Answer, BORESCOPE_ANSWERS)                                 \
  T(Snapshot, BORESCOPE_SNAPSHOTS) T(Reach, BORESCOPE_REACHES) T(NoteKind, BORESCOPE_NOTE_KINDS)   \
  T(ObjectKind, BORESCOPE_OBJECT_KINDS) T(Relation, BORESCOPE_RELATIONS)                           \
  T(ObjectState, BORESCOPE_OBJECT_STATES) T(Gap, BORESCOPE_GAPS) T(Counting, BORESCOPE_COUNTINGS) \
  T(HandleKind, BORESCOPE_HANDLE_KINDS)
// clang-format on

#define BORESCOPE_FIRST_CHOICE(id, name) name
#define BORESCOPE_NEXT_CHOICE(id, name) "|" name
// The literal "a|b|c".
#define BORESCOPE_CHOICES(LIST) LIST(BORESCOPE_FIRST_CHOICE, BORESCOPE_NEXT_CHOICE)

namespace borescope::record {

// `Names<Fact>::kAll` lists a fact's names, in the order of its values.
template <typename Fact>
struct Names;

#define BORESCOPE_ENUMERATOR(id, name) id,
#define BORESCOPE_NAME(id, name) name,
#define BORESCOPE_DEFINE_FACT(Fact, LIST)                                               \
  enum class Fact : std::uint32_t { LIST(BORESCOPE_ENUMERATOR, BORESCOPE_ENUMERATOR) }; \
  template <>                                                                           \
  struct Names<Fact> {                                                                  \
    static constexpr std::string_view kAll[] = {LIST(BORESCOPE_NAME, BORESCOPE_NAME)};  \
  };
BORESCOPE_FACTS(BORESCOPE_DEFINE_FACT)

// Defines `NoteKind.TIMER_SET` and so on for a script, as probes/v8/js/facts.d.ts declares them.
#define BORESCOPE_SCRIPT_FACT(Fact, LIST) \
  "const " #Fact " = numbered('" BORESCOPE_CHOICES(LIST) "');"
inline constexpr const char* kFactsScript =
    "const numbered = (names) => Object.fromEntries(names.split('|').map((name, value) =>"
    "[name.toUpperCase().replaceAll('-', '_'), value]));" BORESCOPE_FACTS(BORESCOPE_SCRIPT_FACT);

template <typename Fact>
constexpr std::string_view name_of(Fact value) {
  return Names<Fact>::kAll[static_cast<std::uint32_t>(value)];
}

template <typename Fact>
constexpr std::optional<Fact> named(std::string_view name) {
  std::uint32_t value = 0;
  for (const std::string_view each : Names<Fact>::kAll) {
    if (each == name) return static_cast<Fact>(value);
    ++value;
  }
  return {};
}

// A value as a field of a record.
template <typename Fact, typename = decltype(Names<Fact>::kAll)>
constexpr std::uint64_t word(Fact value) {
  return static_cast<std::uint64_t>(value);
}

}  // namespace borescope::record
