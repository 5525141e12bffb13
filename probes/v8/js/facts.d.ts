// Follows core/record/facts.h. BORESCOPE_UPDATE_GOLDEN=1 ./dev test renews it.
declare const PromiseKind: {
  readonly MADE: number;
  readonly NATIVE: number;
  readonly ASYNC: number;
  readonly THEN: number;
  readonly AWAIT: number;
  readonly MODULE: number;
};
declare const PromiseState: {
  readonly PENDING: number;
  readonly RUNNING: number;
  readonly RESOLVING: number;
  readonly ADOPTED: number;
  readonly FULFILLED: number;
  readonly REJECTED: number;
};
declare const PromiseLink: {
  readonly NONE: number;
  readonly AWAIT: number;
  readonly MEMBER: number;
  readonly ADOPTION: number;
  readonly EXECUTOR: number;
  readonly NESTED: number;
};
declare const Builtin: {
  readonly OTHER: number;
  readonly RACE: number;
  readonly ANY: number;
  readonly CATCH: number;
  readonly FINALLY: number;
  readonly GENERATOR_NEXT: number;
  readonly GENERATOR_RETURN: number;
  readonly WAIT_ASYNC: number;
};
declare const HostKind: {
  readonly EMBEDDER: number;
  readonly NODE: number;
};
declare const PromiseMode: {
  readonly OFF: number;
  readonly WAITS: number;
  readonly ALL: number;
};
declare const IsolateEnding: {
  readonly NONE: number;
  readonly IDLE: number;
  readonly EXIT: number;
  readonly ERROR: number;
  readonly DISPOSED: number;
};
declare const MicrotaskPolicy: {
  readonly EXPLICIT: number;
  readonly SCOPED: number;
  readonly AUTO: number;
};
declare const PumpWait: {
  readonly KDONOTWAIT: number;
  readonly KWAITFORWORK: number;
};
declare const TaskKind: {
  readonly FOREGROUND: number;
  readonly DELAYED: number;
  readonly IDLE: number;
  readonly WORKER: number;
  readonly DELAYED_WORKER: number;
  readonly JOB: number;
};
declare const WasmMode: {
  readonly SYNC: number;
  readonly ASYNC: number;
  readonly STREAMING: number;
};
declare const WasmOutcome: {
  readonly PENDING: number;
  readonly SUCCEEDED: number;
  readonly FAILED: number;
  readonly UNKNOWN: number;
};
declare const ScopeKind: {
  readonly SCRIPT: number;
  readonly TEST: number;
  readonly REQUEST: number;
  readonly RESPONSE: number;
  readonly EVENT_STREAM: number;
};
declare const Answer: {
  readonly NO: number;
  readonly TASK: number;
  readonly INTERRUPT: number;
  readonly END: number;
};
declare const Snapshot: {
  readonly UNNEEDED: number;
  readonly TAKEN: number;
  readonly TOO_LARGE: number;
  readonly DISABLED: number;
  readonly NO_MEMORY: number;
  readonly NO_TIME: number;
};
declare const Reach: {
  readonly NOBODY: number;
  readonly PATH: number;
  readonly BEHIND: number;
  readonly WAITER: number;
};
declare const NoteKind: {
  readonly TIMER_SET: number;
  readonly TIMER_CLEARED: number;
  readonly TIMER_UNREF: number;
  readonly LISTENS: number;
  readonly EMITTED_BEFORE: number;
  readonly EMITTED: number;
  readonly UNHEARD: number;
  readonly LISTENER_REMOVED: number;
  readonly RESOLVED_AGAIN: number;
  readonly OWN_MICROTASK_QUEUE: number;
  readonly REJECTED: number;
  readonly THROWN: number;
  readonly PASSED: number;
  readonly RETURNED: number;
  readonly BLOCKS: number;
  readonly QUEUED: number;
  readonly PRINTED: number;
  readonly TIMER_REF: number;
};
declare const ObjectKind: {
  readonly EMITTER: number;
  readonly TIMER: number;
  readonly STREAM: number;
  readonly WEB_STREAM: number;
  readonly SOCKET: number;
  readonly SERVER: number;
  readonly WORKER: number;
  readonly CHILD: number;
  readonly PORT: number;
  readonly PROCESS: number;
  readonly ABORT_SIGNAL: number;
  readonly OPERATION: number;
};
declare const Relation: {
  readonly HOLDER: number;
  readonly UPSTREAM: number;
  readonly DOWNSTREAM: number;
  readonly OPEN: number;
  readonly CLIENTS: number;
};
declare const ObjectState: {
  readonly OPEN: number;
  readonly ONCE: number;
  readonly REPEATING: number;
  readonly OVER: number;
  readonly CLOSED: number;
  readonly FAILED: number;
  readonly CLOSING: number;
  readonly UNREAD: number;
  readonly PAUSED: number;
  readonly OWES_CALLBACK: number;
  readonly OWES_DATA: number;
  readonly UNENDED: number;
  readonly AWAITS_UPSTREAM: number;
  readonly AWAITS_DOWNSTREAM: number;
  readonly OUTPUT_FULL: number;
  readonly INPUT_OPEN: number;
};
declare const Gap: {
  readonly NODE_HOOKS: number;
  readonly NODE_INTERNAL: number;
  readonly V8_INTERNAL: number;
  readonly PLATFORM: number;
  readonly CONTEXT_HOOKS: number;
  readonly WASM_RECORDER: number;
  readonly STACKS: number;
  readonly GUEST_ISOLATE: number;
  readonly NODE_OPTIONS: number;
  readonly NODE_BUILD: number;
  readonly WORKER_OPTIONS: number;
  readonly DRAINS: number;
};
declare const Counting: {
  readonly OFF: number;
  readonly ON: number;
  readonly COSTLY: number;
  readonly IN_USE: number;
};
declare const HandleKind: {
  readonly OTHER: number;
  readonly OPERATION: number;
  readonly TIMEOUT: number;
  readonly INTERVAL: number;
  readonly UNSEEN_TIMER: number;
  readonly IMMEDIATE: number;
  readonly SERVER: number;
  readonly DATAGRAM: number;
  readonly CONNECTION: number;
  readonly ACCEPTED: number;
  readonly WATCHER: number;
  readonly POLLER: number;
  readonly INPUT: number;
  readonly OUTPUT: number;
  readonly CHILD: number;
  readonly WORKER: number;
  readonly PORT: number;
  readonly CHANNEL: number;
};
