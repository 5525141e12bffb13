import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import { Editor, borescope, objectionTo, root } from './client.mjs';

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'adapter é ')));
after(() => fs.rmSync(scratch, { recursive: true }));

const overrun = path.join(root, 'traces/overrun');
const ledger = path.join(overrun, 'ledger.c');
const spin = path.join(import.meta.dirname, 'programs/spin.wat');
const bankSource = path.join(root, 'tests/debugger/programs/bank.c');

/**
 * @param {string} name
 * @param {string | Buffer} text
 */
function write(name, text) {
  fs.mkdirSync(path.dirname(path.join(scratch, name)), { recursive: true });
  fs.writeFileSync(path.join(scratch, name), text);
  return path.join(scratch, name);
}

/**
 * @param {string} name
 * @param {string[]} options
 */
function compile(name, ...options) {
  const flags = ['--no-default-config', '--no-wasm-opt', '--target=wasm32', '-g', '-nostdlib', '-Wl,--no-entry'];
  execFileSync('clang', [...flags, ...options, '-o', name], { cwd: scratch });
  return path.join(scratch, name);
}

const bank = compile('bank.wasm', bankSource);
const month = { program: bank, invoke: ['month'] };

/** @param {string} mark The comment at the end of a line of bank.c. */
function lineOf(mark) {
  return fs.readFileSync(bankSource, 'utf8').split('\n').findIndex((line) => line.endsWith(`// ${mark}`)) + 1;
}

test('the schema objects to a wrong message', () => {
  const stopped = { seq: 1, type: 'event', event: 'stopped', body: { reason: 'step' } };
  assert.equal(objectionTo(stopped), '');
  assert.match(objectionTo({ ...stopped, body: {} }), /reason/);
  assert.match(objectionTo({ ...stopped, event: 'halted' }), /no haltedEvent/);
});

test('a recorded trap leads back to the faulty store', async (t) => {
  const editor = new Editor(t);
  const trace = path.join(scratch, 'ledger.json');
  await editor.open({ command: [process.execPath, 'ledger.mjs'], cwd: overrun, trace });
  assert.match(editor.printed('stdout'), /^rent: \d+\ngroceries: \d+\n$/);
  assert.match(editor.printed('stderr'), /RuntimeError/);
  await Promise.all([editor.assertStoppedLocation('exception', { path: ledger, line: 40 }), editor.ask('configurationDone')]);
  assert.deepEqual(await editor.ask('exceptionInfo', { threadId: 1 }), {
    exceptionId: 'Trap',
    description: 'out of bounds memory access',
    breakMode: 'unhandled',
  });

  assert.equal((await editor.unfold(await editor.scope('Locals'))).account.value, '2');
  const { accounts } = await editor.unfold(await editor.scope('Globals'));
  const account = (await editor.unfold(accounts))['[2]'];
  const { balance } = await editor.unfold(account);
  assert.deepEqual([balance.value, balance.type, balance.evaluateName], ['0x31333032', 'int *', 'accounts[2].balance']);
  const { dataId } = await editor.ask('dataBreakpointInfo', { variablesReference: account.variablesReference, name: 'balance' });
  const [watch] = (await editor.ask('setDataBreakpoints', { breakpoints: [{ dataId }] })).breakpoints;

  const stop = await editor.move('reverseContinue');
  assert.deepEqual([stop.reason, stop.at, stop.hitBreakpointIds], ['data breakpoint', 'copy_name:22', [watch.id]]);
  assert.match(stop.text, /^Before a write to balance .*: from 0x333032 to 0x31333032$/);
  assert.match(await editor.value('from'), /"holidays-in-2031"$/);
  assert.equal(await editor.value('account_count', { frameId: 2 }), '2');

  await t.test('and so do origin and last-write, in the trace that was kept', async (inner) => {
    const again = new Editor(inner);
    await again.open({ program: trace, sources: overrun });
    assert.equal((await again.begin()).at, 'audit:40');
    const origin = await again.moveBy('origin');
    assert.deepEqual([origin.at, origin.top.source.path], ['copy_name:22', ledger]);
    assert.match(origin.answer.result, /overwritten by i32.store8/);
    assert.equal((await again.moveBy('goto trap')).reason, 'exception');
    assert.equal((await again.moveBy('last-write accounts[2].balance')).at, 'copy_name:22');
    assert.equal(await again.value('index'), '15');
  });

  await t.test('but with a breakpoint, the run stops there first', async (inner) => {
    const again = new Editor(inner);
    await again.start();
    await again.hitBreakpoint({ program: trace, cwd: overrun }, { path: ledger, line: 30 });
    assert.equal(await again.value('account_count'), '0');
  });
});

test('steps go by line and by instruction, in both directions', async (t) => {
  const editor = new Editor(t);
  await editor.open(month);
  const [point] = await editor.breakAt(bankSource, { line: lineOf('DAY') });
  const day = `month:${lineOf('DAY')}`;
  assert.deepEqual((await editor.begin()).hitBreakpointIds, [point.id]);
  await editor.breakAt(bankSource);
  assert.equal((await editor.move('stepIn')).at, `pay:${lineOf('PAY') - 1}`);
  assert.equal((await editor.move('next')).at, `pay:${lineOf('PAY')}`);
  assert.deepEqual((await editor.frames()).map(({ name }) => name), ['pay', 'month']);
  assert.equal((await editor.move('next')).at, `pay:${lineOf('PAY') + 1}`);
  assert.equal(await editor.value('account->balance'), '86');
  const back = await editor.move('stepBack');
  assert.deepEqual([back.reason, back.at, await editor.value('account->balance')], ['step', `pay:${lineOf('PAY')}`, '100']);

  const further = await editor.move('stepIn', { granularity: 'instruction' });
  assert.equal(further.top.instructionPointerReference - back.top.instructionPointerReference, 2);
  assert.deepEqual((await editor.move('stepBack', { granularity: 'instruction' })).top, back.top);
  assert.match((await editor.move('stepOut')).at, /^month:/);
  assert.equal((await editor.move('stepBack')).at, day);
  assert.equal((await editor.move('reverseContinue')).reason, 'entry');
});

test('the end of a run can be left backwards, and going on from it ends the session', async (t) => {
  const editor = new Editor(t);
  await editor.open({ program: path.join(root, 'traces/add.wat'), invoke: ['add', 2, '40'] });
  const end = await editor.begin();
  assert.deepEqual([end.reason, end.text], ['end', 'Finished after 3 steps: i32 42']);
  await editor.move('stepBack');
  const stack = await editor.unfold(await editor.scope('Wasm stack'));
  assert.deepEqual(Object.values(stack).map(({ value }) => value), ['2', '40']);
  await editor.move('continue');
  const [exit] = await Promise.all([editor.next('exited'), editor.next('terminated'), editor.ask('continue', { threadId: 1 })]);
  assert.equal(exit.exitCode, 0);
});

test('breakpoints take conditions and hit counts, and say what is wrong with them', async (t) => {
  const editor = new Editor(t);
  await editor.open(month);
  const pay = { line: lineOf('PAY'), hitCondition: '3' };
  const points = await editor.breakAt(
    bankSource,
    pay,
    { line: lineOf('DAY'), condition: 'day == 7' },
    { line: lineOf('MONTH END') + 2 },
    { line: lineOf('FEE'), condition: 'nothing > 1' },
    { line: lineOf('FEE'), hitCondition: 'often' },
    { line: 9999 },
  );
  assert.deepEqual(points.map(({ verified }) => verified), [true, true, true, false, false, false]);
  assert.equal(points[2].line, lineOf('SPIN'));
  assert.match(points.slice(3).map(({ message }) => message).join('\n'), /nothing.*\n.*hit count.*\n.*no code/);
  assert.match((await editor.breakAt(ledger, { line: 1 }))[0].message, /no code from this file/);

  await editor.begin();
  assert.equal(await editor.value('amount'), '20');
  // Its count does not start again when the file's other breakpoints change.
  assert.equal((await editor.breakAt(bankSource, pay))[0].id, points[0].id);
  await editor.move('continue');
  assert.equal(await editor.value('amount'), '30');
  await editor.breakAt(bankSource, { line: lineOf('DAY'), condition: 'day == 7' });
  await editor.move('continue');
  assert.equal(await editor.value('day'), '7');

  const functions = await editor.ask('setFunctionBreakpoints', { breakpoints: [{ name: 'fee', condition: 'amount == 10' }, { name: 'tax' }] });
  assert.deepEqual(functions.breakpoints.map((/** @type {any} */ each) => each.line ?? each.message), [lineOf('FEE'), 'there is no function tax']);
  assert.equal((await editor.move('reverseContinue')).reason, 'function breakpoint');
  assert.equal(await editor.value('day', { frameId: 3 }), '1');

  const [removed] = await Promise.all([editor.next('breakpoint'), editor.value(`delete ${functions.breakpoints[0].id}`, { context: 'repl' })]);
  assert.deepEqual([removed.reason, removed.breakpoint.id], ['removed', functions.breakpoints[0].id]);
});

test('log points speak in the order of travel, and end no step', async (t) => {
  const editor = new Editor(t);
  await editor.open(month);
  const log = { line: lineOf('PAY'), logMessage: '{{{account->name}}} pays {amount}{none}', condition: 'amount < 30' };
  const said = ['{"ada"} pays 0', '{"bob"} pays 10', '{"ada"} pays 20'];
  const heard = () => editor.printed('console').match(/^.* pays \d+(?=<.*none.*>$)/gm);
  await editor.breakAt(bankSource, log, { line: lineOf('DAY'), condition: 'day == 0' });
  await editor.begin();
  assert.match((await editor.move('next')).at, /^month:/);
  assert.deepEqual(heard(), said.slice(0, 1));
  await editor.move('continue');
  assert.equal((await editor.move('reverseContinue')).at, `month:${lineOf('DAY')}`);
  assert.deepEqual(heard(), [...said, ...said.toReversed()]);
});

test('data breakpoints are on expressions, ranges and Wasm globals too', async (t) => {
  const editor = new Editor(t);
  await editor.open({ ...month, stopOnEntry: true });
  assert.equal((await editor.begin()).reason, 'entry');
  /** @type {(place: object, options?: object) => Promise<any>} */
  const watch = async (place, options = {}) => {
    const { dataId } = await editor.ask('dataBreakpointInfo', place);
    return (await editor.ask('setDataBreakpoints', { breakpoints: [{ dataId, ...options }] })).breakpoints[0];
  };
  await watch({ name: 'accounts[1].balance' }, { condition: '$_ < 20' });
  assert.match((await editor.move('continue')).text, /^After a write to accounts\[1\].balance .*from 35 to 18$/);
  await watch({ name: await editor.value('&accounts[0].balance'), asAddress: true, bytes: 2 });
  assert.match((await editor.move('continue')).text, /^After a write to 2 bytes at 0x/);
  await watch({ ...(await editor.scope('Wasm globals')), name: '$__stack_pointer' });
  assert.match((await editor.move('continue')).text, /^After a write to \$__stack_pointer$/);
  assert.equal((await watch({ name: 'rounds' }, { accessType: 'read' })).verified, false);
  const local = await editor.ask('dataBreakpointInfo', { ...(await editor.scope('Wasm locals')), name: 'local[0]' });
  assert.deepEqual(local, { dataId: null, description: 'the value is not in memory here: try origin' });
});

test('variables unfold, by pages, and lead to memory', async (t) => {
  const editor = new Editor(t);
  await editor.open(month);
  await editor.breakAt(bankSource, { line: lineOf('PAY'), condition: 'amount == 20' });
  await editor.begin();
  const locals = await editor.scope('Locals');
  const { account, kind } = await editor.unfold(locals);
  assert.equal(kind.value, 'kFee');
  assert.equal((await editor.unfold(locals, { format: { hex: true } })).amount.value, '0x14');
  const { name } = await editor.unfold((await editor.unfold(account)).next);
  assert.deepEqual([name.value, await editor.value(name.evaluateName ?? '')], ['"bob"', '"bob"']);

  const weights = await editor.ask('evaluate', { expression: 'sent.weights', context: 'hover' });
  assert.equal(weights.indexedVariables, 40);
  assert.deepEqual(Object.keys(await editor.unfold(weights, { filter: 'indexed', start: 38, count: 5 })), ['[38]', '[39]']);
  assert.deepEqual(await editor.unfold(weights, { filter: 'named' }), {});
  const bytes = await editor.unfold(await editor.ask('evaluate', { expression: '*(char *)0@60000' }));
  assert.deepEqual([Object.keys(bytes).length, bytes['…'].value], [1001, '59000 more']);

  const read = await editor.ask('readMemory', { memoryReference: account.memoryReference, offset: 1, count: 3 });
  assert.equal(atob(read.data), 'da\0');
  const edge = await editor.ask('readMemory', { memoryReference: '0x1fffc', count: 10 });
  assert.deepEqual([atob(edge.data).length, edge.unreadableBytes], [4, 6]);

  const hover = { context: 'hover', source: { path: bankSource }, column: 1 };
  assert.equal(await editor.value('amount', { ...hover, line: lineOf('PAY') }), '20');
  await assert.rejects(editor.value('amount', { ...hover, line: lineOf('FEE') }), /does not see/);
  await editor.move('next');
  await assert.rejects(editor.unfold(account), /another step/);
});

test('the console takes expressions and commands', async (t) => {
  const source = write('names.c', '__attribute__((export_name("f"))) int f(int n) {\n  int* p = &n;\n  return *p;\n}\n');
  const editor = new Editor(t);
  await editor.open({ program: compile('names.wasm', source), invoke: ['f', 5] });
  await editor.breakAt(source, { line: 3 });
  await editor.begin();
  const type = (/** @type {string} */ line) => editor.value(line, { context: 'repl', frameId: 1 });
  assert.deepEqual([await type('n'), await type('n + 1'), await type('p *p'), await type('p/x n')], ['5', '6', '5', '0x5']);
  assert.match(await type('list'), /=> 3 \| {3}return \*p;/);
  await assert.rejects(type('frame 9'), /no such frame/);
  assert.equal((await editor.moveBy('`n')).reason, 'end');
  await Promise.all([editor.next('terminated'), type('quit')]);
});

test('an inlined call is a frame once it is entered', async (t) => {
  const editor = new Editor(t);
  await editor.open({ program: compile('fast.wasm', '-O2', bankSource), invoke: ['churn', 3] });
  await editor.breakAt(bankSource, { line: lineOf('CHURN FIRST') });
  await editor.begin();
  assert.equal((await editor.move('next')).at, `churn:${lineOf('CHURN CALL')}`);
  assert.equal((await editor.move('stepIn')).at, `spin (inlined):${lineOf('SPIN')}`);
  assert.equal((await editor.move('stepOut')).top.name, 'churn');
});

test('sources are found where the project is now, and never confused by name', async (t) => {
  const one = write('project/util.c', 'int two(void);\n__attribute__((export_name("one"))) int one(void) {\n  return two();\n}\n');
  const two = write('project/deep/util.c', '\r\n\r\n\r\n\r\nint two(void) {\r\n  return 2;\r\n}\r\n');
  const program = compile('moved.wasm', `-fdebug-prefix-map=${scratch}/project=/ci/checkout`, one, two);
  fs.symlinkSync('project', path.join(scratch, 'link'));
  const configurations = [{ sources: path.dirname(one) }, { sourceFileMap: { '/ci/checkout': path.dirname(one) } }];
  for (const configuration of configurations) {
    const editor = new Editor(t);
    await editor.open({ program, ...configuration, invoke: ['one'] }, { linesStartAt1: false });
    assert.equal((await editor.breakAt(one, { line: 5 }))[0].verified, false);
    assert.equal((await editor.breakAt(path.join(scratch, 'link/deep/util.c'), { line: 0 }))[0].line, 5);
    await editor.begin();
    assert.deepEqual((await editor.frames()).map(({ source, line }) => [source?.path, line]), [[two, 5], [one, 2]]);
  }

  fs.rmSync(two);
  const editor = new Editor(t);
  await editor.open({ program, sources: path.dirname(one), invoke: ['two'], stopOnEntry: true });
  assert.match((await editor.begin()).top.source.origin, /^\/ci\/checkout\/deep\/util.c:\d was not found$/);
});

test('a function without source is its listing, which takes breakpoints', async (t) => {
  const editor = new Editor(t);
  await editor.open({ program: spin, invoke: ['greet'] });
  // On the very first step.
  await editor.ask('setFunctionBreakpoints', { breakpoints: [{ name: 'greet' }] });
  const { top } = await editor.begin();
  const lines = (await editor.ask('source', top.source)).content.split('\n');
  assert.match(lines[top.line - 1], /i32.const 16$/);
  const line = lines.findIndex((/** @type {string} */ each) => each.endsWith('call $turn')) + 1;
  await editor.ask('setBreakpoints', { source: top.source, breakpoints: [{ line }] });
  assert.equal((await editor.move('continue')).top.line, line);
  assert.equal(editor.printed('stdout'), 'caf');
  await editor.move('continue');
  await editor.move('reverseContinue');
  await editor.move('continue');
  assert.equal(editor.printed('stdout'), 'café\n');
});

test('disassembly has as many instructions as asked for, and takes breakpoints', async (t) => {
  const editor = new Editor(t);
  await editor.open({ ...month, at: 3 });
  const here = (await editor.begin()).top.instructionPointerReference;
  const { instructions } = await editor.ask('disassemble', { memoryReference: here, instructionOffset: -2000, instructionCount: 4000 });
  assert.deepEqual([instructions.length, instructions[2000].address], [4000, here]);
  const real = instructions.filter((/** @type {any} */ each) => each.presentationHint !== 'invalid');
  const listing = execFileSync(borescope, ['wasm', 'disasm', bank], { encoding: 'utf8' });
  const listed = [...listing.matchAll(/^\(;@(0x\w+);\) +(?:\)$|[a-z])/gm)].map((match) => Number(match[1]));
  assert.deepEqual(real.map((/** @type {any} */ each) => Number(each.address)), listed);

  const divide = real.find((/** @type {any} */ each) => each.instruction === 'i32.div_s');
  assert.deepEqual([divide.symbol, divide.line, divide.location.path, divide.instructionBytes], ['fee', lineOf('FEE'), bankSource, '6d']);
  await editor.ask('setInstructionBreakpoints', { breakpoints: [{ instructionReference: here, offset: divide.address - here, condition: 'stack[0] == 40' }] });
  const stop = await editor.move('continue');
  assert.deepEqual([stop.reason, stop.top.instructionPointerReference, await editor.value('amount')], ['instruction breakpoint', divide.address, '40']);
});

test('a throw stops the run if it is asked to', async (t) => {
  const editor = new Editor(t);
  await editor.open({ program: spin, invoke: ['raise'] });
  await editor.ask('setExceptionBreakpoints', { filters: ['throw'] });
  assert.equal((await editor.begin()).reason, 'exception');
  assert.match((await editor.ask('exceptionInfo', { threadId: 1 })).description, /^throw \$oops: 9/);
  await editor.ask('setExceptionBreakpoints', { filters: [] });
  await editor.move('reverseContinue');
  assert.equal((await editor.move('continue')).reason, 'end');
});

test('GC objects unfold', async (t) => {
  const pair = '5f 02 7f00 630000'; // A struct of an i32 and another pair.
  const body = '01016300 4101 4102 d000 fb0000 fb0000 2100 00 0b'; // A local gets (1, (2, null)), and it traps.
  const hex = `0061736d 01000000 010b02 ${pair} 600000 03020101 0a160114 ${body}`;
  const editor = new Editor(t);
  await editor.open({ program: write('pairs.wasm', Buffer.from(hex.replaceAll(' ', ''), 'hex')) });
  await editor.begin();
  const outer = (await editor.unfold(await editor.scope('Wasm locals')))['local[0]'];
  const inner = await editor.unfold((await editor.unfold(outer))[1]);
  assert.deepEqual([inner[0].value, inner[1].value, inner[1].variablesReference], ['2', 'null', 0]);
  assert.equal(await editor.value(inner[0].evaluateName ?? ''), '2');
});

test('a run that never ends can be paused, cancelled and given breakpoints', async (t) => {
  const editor = new Editor(t);
  await editor.open({ program: spin, invoke: ['spin'] }, { supportsProgressReporting: true });
  await editor.ask('configurationDone');
  await assert.rejects(editor.frames(), /^Error: notStopped$/);
  assert.equal((await editor.move('pause')).reason, 'pause');

  const [progress] = await Promise.all([editor.next('progressStart'), editor.ask('continue', { threadId: 1 })]);
  assert.equal((await editor.move('cancel', { progressId: progress.progressId })).reason, 'pause');

  await editor.ask('continue', { threadId: 1 });
  assert.equal((await editor.move('setFunctionBreakpoints', { breakpoints: [{ name: 'turn' }] })).reason, 'function breakpoint');
  await editor.ask('setFunctionBreakpoints', { breakpoints: [] });

  // A step that is interrupted for them starts again, so it misses no hit.
  await editor.moveBy('goto 0');
  await editor.ask('next', { threadId: 1 });
  await editor.move('setFunctionBreakpoints', { breakpoints: [{ name: 'turn' }] });
  assert.equal(await editor.value('$turns'), '0');

  const first = /** @type {any} */ (editor).sequence;
  const command = assert.rejects(editor.value('goto end', { context: 'repl' }), /^Error: cancelled$/);
  const queued = assert.rejects(editor.value('$turns'), /^Error: cancelled$/);
  await editor.ask('cancel', { requestId: first + 1 });
  assert.equal((await editor.move('cancel', { requestId: first })).reason, 'pause');
  await Promise.all([command, queued]);
  await editor.ask('continue', { threadId: 1 });
});

test('a run that floods the console can be paused', async (t) => {
  const editor = new Editor(t);
  await editor.open({ program: spin, invoke: ['chatter'] });
  await Promise.all([editor.next('output'), editor.ask('configurationDone')]);
  assert.equal((await editor.move('pause')).reason, 'pause');
});

test('a server is recorded until the user stops it, and never outlives the session', async (t) => {
  const module = JSON.stringify(bank);
  const server = write('server.cjs', `
    new WebAssembly.Instance(new WebAssembly.Module(require('fs').readFileSync(${module}))).exports.month();
    process.on('SIGINT', () => {});
    setInterval(() => {}, 1000);
    console.log(String(process.pid), process.env.ROLE);`);
  const temporary = fs.mkdtempSync(path.join(scratch, 'tmp'));
  /** @param {Editor} editor */
  const record = async (editor) => {
    Object.assign(editor, { _spawnOptions: { env: { ...process.env, TMPDIR: temporary } } });
    const started = Promise.all([editor.next('output'), editor.next('progressStart')]);
    const opened = editor.open({ command: [process.execPath, server], env: { ROLE: 'server' } }, { supportsProgressReporting: true });
    const [{ output }, { progressId }] = await started;
    assert.match(output, /^\d+ server\n$/);
    return { opened, progressId, pid: parseInt(output) };
  };

  const editor = new Editor(t);
  const { opened, progressId } = await record(editor);
  await Promise.all([editor.ask('cancel', { progressId }), opened]);
  await editor.breakAt(bankSource, { line: lineOf('FEE') });
  assert.equal((await editor.begin()).at, `fee:${lineOf('FEE')}`);

  const leaving = new Editor(t);
  const second = await record(leaving);
  await Promise.all([assert.rejects(second.opened, /cancelled/), leaving.stop()]);
  leaving.stop = async () => {};
  const isRunning = () => /^State:\t[^Z]/m.test(spawnSync('cat', [`/proc/${second.pid}/status`]).stdout.toString());
  await t.waitFor(() => assert.ok(!isRunning()), { timeout: 60_000 });
  assert.deepEqual(fs.readdirSync(temporary), []);
});

test('without debugging, a module runs to its end', async (t) => {
  const editor = new Editor(t);
  await editor.open({ program: bank, invoke: ['ship', 0, 1], noDebug: true });
  await editor.breakAt(bankSource, { line: lineOf('COPY') });
  const [exit] = await Promise.all([editor.next('exited'), editor.ask('configurationDone')]);
  assert.deepEqual([exit.exitCode, editor.printed('console')], [1, 'Trap: integer divide by zero\n']);
});

test('a wrong request gets a reason, and the session goes on', async (t) => {
  const editor = new Editor(t);
  await editor.start();
  await editor.initializeRequest();
  /** @type {[string, object, RegExp][]} */
  const before = [
    ['stackTrace', { threadId: 1 }, /no program/],
    ['attach', { pid: 1 }, /launch configuration/],
    ['launch', {}, /either "program"/],
    ['launch', { program: 7 }, /"program" must be a string/],
    ['launch', { program: 'missing.wasm' }, /cannot read missing.wasm/],
    ['launch', { program: bankSource }, /bank.c/],
    ['launch', { program: bank, invoke: 'month' }, /"invoke" must be a list/],
    ['launch', { program: bank, invoke: ['year'] }, /year/],
    ['launch', { ...month, cwd: '/no/such' }, /cannot enter \/no\/such/],
    ['launch', { ...month, sources: bank }, /is not a folder/],
    ['launch', { command: ['no-such-program'] }, /no trace/],
    ['launch', { command: 'exit 3' }, /^Error: the trace /],
  ];
  for (const [command, parameters, reason] of before) await assert.rejects(editor.ask(command, parameters), reason);
  assert.match(editor.printed('stderr'), /cannot run no-such-program/);

  await editor.ask('launch', { ...month, at: 30, env: [] });
  await editor.begin();
  /** @type {[string, object, RegExp][]} */
  const later = [
    ['launch', month, /one program/],
    ['setVariable', {}, /does not offer setVariable/],
    ['scopes', { frameId: 99 }, /no such frame/],
    ['variables', { variablesReference: -1 }, /not negative/],
    ['evaluate', { expression: '1 +' }, /./],
    ['source', { sourceReference: 5 }, /another session/],
    ['readMemory', { memoryReference: '0@9', count: 1 }, /no memory/],
    ['disassemble', { memoryReference: '0x900000000', instructionCount: 1 }, /no code/],
    ['disassemble', { memoryReference: '0', instructionCount: 2 ** 40 }, /at most/],
    ['exceptionInfo', { threadId: 1 }, /not at an exception/],
  ];
  for (const [command, parameters, reason] of later) await assert.rejects(editor.ask(command, parameters), reason);
  assert.equal(await editor.value('rounds'), '10');
});

test('input that is not the protocol ends the adapter with a reason', () => {
  const framed = (/** @type {string} */ text) => `Content-Length: ${text.length}\r\n\r\n${text}`;
  /** @type {[string, number, RegExp][]} */
  const cases = [
    ['', 0, /^$/],
    [framed('{"seq":1,"type":"response"}'), 0, /^$/],
    ['GET / HTTP/1.1\r\n\r\n', 2, /no Content-Length/],
    ['x'.repeat(5000), 2, /no Content-Length/],
    ['Content-Length: 99999999999\r\n\r\n', 2, /past the limit/],
    [framed('{"seq"'), 2, /not JSON/],
    [framed('['.repeat(50_000)), 2, /too deeply/],
  ];
  for (const [input, status, reason] of cases) {
    const outcome = spawnSync(borescope, ['dap'], { input, encoding: 'utf8' });
    assert.deepEqual([outcome.status, outcome.stdout], [status, '']);
    assert.match(outcome.stderr, reason);
  }
});
