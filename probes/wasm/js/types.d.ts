// What the files of this folder share, for tsc.

// The built-in objects of the program, which are not this script's.
declare const realm: typeof globalThis;

// Defined in natives.cpp.
declare const native: {
  pageBytes: number;
  logLimitBytes: number;
  logHeader: string;
  hasMultiMemory: boolean;
  thrown: unknown;
  setControl(buffer: ArrayBuffer): void;
  doubleStack(): void;
  newId(): number;
  openLog(): number;
  reservePage(log: number, offset: number): ArrayBuffer | undefined;
  noteLimit(reason: string): void;
  label(name: string): number;
  toUtf8(text: string): ArrayBuffer;
  hash(buffer: ArrayBuffer): bigint;
  isModule(value: unknown): value is WebAssembly.Module;
  isError(value: unknown): boolean;
  callerScript(): string;
  recorderOf(external: object): Recorder | undefined;
  peek(promise: Promise<unknown>): { state: 'pending' | 'fulfilled' | 'rejected'; value: any };
  untrack(promise: Promise<unknown>): void;
  prepare(module: WebAssembly.Module): {
    json: string;
    rewritten: ArrayBuffer;
    bridge: ArrayBuffer;
  };
  call(target: Function, ...values: unknown[]): any;
  makeFunction(handler: Function, name: string, length: number, isClass: boolean): Function;
  callApart<T>(allocate: () => T): T;
  enter(target: Function, instance: number, call: number, label: number, ...values: unknown[]): any;
};

// What the script returns. Each realm has its own.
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
  memories: { minimum: number; maximum?: number; is64: boolean }[];
  guards: Signature[];
  names: Record<number, string>;
  labels: number[];
  rewritten: WebAssembly.Module;
  bridge: WebAssembly.Module;
}

interface Shadow {
  memory: WebAssembly.Memory;
  maximum?: number;
  is64: boolean;
}

interface RecordedInstance {
  plan: Plan;
  id: number; // On the timeline.
  number: number; // In the log.
  shadows: Shadow[];
}

// A call of `run`, which is WebAssembly.promising(target).
interface PromisingCall {
  target: Function;
  run: Function;
  results: number[];
  promise?: Promise<unknown>; // What `run` returned.
  awaited?: Promise<unknown>; // While it is suspended.
}

// One of V8's ways to instantiate a module.
interface Maker<T> {
  make(module: WebAssembly.Module, importObject: unknown): T;
  instanceIn(result: T): object | undefined;
  failureIn(result: T | undefined): unknown; // The result is undefined if `make` threw.
}
