// The types that the recorder's modules share. Each host, in probe/ and page/, exports a Sink, a
// Rewriter, an Engine and, as `realm`, the program's built-in objects.

// Where a realm's log goes.
interface Sink {
  pageBytes: number;
  limitBytes: number;
  // Zeroed bytes that follow the last page. Undefined if there is no more room.
  nextPage(): Uint8Array<ArrayBuffer> | undefined;
  // For a sink that must send its pages: all before `position` in the latest is whole records.
  publish?: (position: number, isUrgent: boolean) => void;
  // Unique in the trace.
  newId(): number;
  noteLimit(reason: string): void;
}

// Attaches a module to the trace, and answers with core/recording/module_plan.h's ModulePlan.
interface Rewriter {
  prepare(module: WebAssembly.Module): { json: string; rewritten: BufferSource; bridge: BufferSource };
}

// What the recorder needs of V8 that JavaScript has no standard way to ask.
interface Engine {
  hasMultiMemory: boolean;
  // The trace's clock, in whole ticks of 100 ns.
  now(): number;
  // These three leave what was thrown in `thrown`, as it passes. The second is for calls into Wasm,
  // and the third for a function that allocates a shadow.
  call(target: Function, ...values: unknown[]): any;
  enter(target: Function, ...values: unknown[]): any;
  callApart<T>(allocate: () => T): T;
  thrown: unknown;
  // A function that looks like `target`.
  imitate(
    target: Function,
    handler: (self: any, newTarget: Function | undefined, ...values: any[]) => unknown,
  ): Function;
  // As `api.instantiate`, with a promise that is settled when it returns.
  instantiate(api: any, module: WebAssembly.Module, importObject: unknown): Promise<any>;
  peek(promise: Promise<unknown>): { state: 'pending' | 'fulfilled' | 'rejected'; value: any };
  // Keeps a promise out of the trace.
  untrack(promise: Promise<unknown>): void;
  setControl(buffer: ArrayBuffer): void;
  doubleStack(): void;
  toUtf8(text: string): ArrayBuffer;
  // core/recording/host_log.h's hash_memory. All after `usedBytes` is zero.
  hash(buffer: ArrayBuffer, usedBytes: number): bigint;
  isModule(value: unknown): value is WebAssembly.Module;
  isError(value: unknown): boolean;
  callerScript(): string;
  recorderOf(external: object): Recorder | undefined;
}

// What probe/host.js is given.
declare const builtins: typeof globalThis;
declare const natives: Omit<Engine, 'imitate' | 'instantiate'> &
  Omit<Sink, 'nextPage'> &
  Rewriter & {
    openLog(): number;
    reservePage(log: number, offset: number): ArrayBuffer | undefined;
    makeFunction(handler: Function, name: string, length: number, isClass: boolean): Function;
  };

// What page/link.js is given. `clockOffset` is the trace's zero, in milliseconds since 1970.
declare const link: { send(message: string): void; limitBytes: number; clockOffset: number };

type Trap = (target: any, self: any, values: any[]) => any;

// What the bundle exports. Each realm has its own.
interface Recorder {
  finish(): void;
  giveUp(links: unknown[]): void;
}

// Where a function, memory, table, global or tag was first seen, and its type's letter.
interface Owner {
  instance: number;
  index: number;
  type: number;
}

interface Signature {
  params: number[];
  results: number[];
}

interface PlannedExternal extends Signature {
  name: string;
  kind: 'function' | 'table' | 'memory' | 'global' | 'tag';
  index: number;
  type: number;
  isMutable?: boolean;
  isShared?: boolean;
}

interface PlannedImport extends PlannedExternal {
  module: string;
  isBuiltin: boolean;
}

// From module_plan.cpp and plans.js. With an obstacle, it has only an attachment.
interface Plan {
  attachment: string;
  obstacle?: string;
  imports: PlannedImport[];
  exports: PlannedExternal[];
  memories: { minimum: number; maximum?: number; is64: boolean; isShared: boolean }[];
  guards: Signature[];
  names: Record<number, string>;
  functionCount: number;
  rewritten: WebAssembly.Module;
  bridge: WebAssembly.Module;
}

interface Shadow {
  memory: WebAssembly.Memory;
  original?: object; // Unless the host cannot reach it.
  isShared?: boolean; // Of the original.
  maximum?: number;
  is64: boolean;
}

interface RecordedInstance {
  plan: Plan;
  id: number; // On the timeline.
  number: number; // In the log.
  shadows: Shadow[];
  isNamed: Uint8Array; // By function: whether the log has its name.
  echo: Echo | undefined;
  searches: number;
  bytesUntilSearch: number;
}

// In words of 32 bits.
interface Copy {
  to: number;
  from: number;
  count: number;
}

// Words of a memory, from `first` up to `end`, that the host may be filling from its other words.
interface Echo {
  memory: number;
  words: Int32Array;
  known: Int32Array; // The shadow's.
  first: number;
  end: number;
  copies: Copy[] | undefined;
  misses: number;
}

// A call of `run`, which is WebAssembly.promising(target).
interface PromisingCall {
  target: Function;
  run: Function;
  number: number;
  results: number[];
  interrupted?: { call: number; promising?: PromisingCall }; // What ran when it was resumed.
  promise?: Promise<unknown>; // What `run` returned.
  awaited?: Promise<unknown>; // While it is suspended.
}

// One of V8's ways to instantiate a module.
interface Maker<T> {
  make(module: WebAssembly.Module, importObject: unknown): T;
  instanceIn(result: T): object | undefined;
  failureIn(result: T | undefined): unknown; // The result is undefined if `make` threw.
}
