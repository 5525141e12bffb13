// Microsoft's test client for debug adapters, which here also checks every message from the adapter
// against the protocol's schema.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import { DebugClient } from '@vscode/debugadapter-testsupport';

/** @typedef {import('@vscode/debugprotocol').DebugProtocol.Variable} Variable */
/** @typedef {import('@vscode/debugprotocol').DebugProtocol.StackFrame} StackFrame */

export const root = path.resolve(import.meta.dirname, '../..');
export const borescope = process.env.BORESCOPE ?? path.join(root, 'build/bin/borescope');

// No npm package holds the schema. Microsoft's debugpy does, and `./dev test` installs that.
const [schemaFile] = fs.globSync(path.join(root, '.deps/dap-schema/lib/*/site-packages/**/debugProtocol.json'));
const { definitions } = JSON.parse(fs.readFileSync(schemaFile, 'utf8'));
const ajv = new Ajv.default({ strict: false, validateFormats: false }).addSchema({ definitions }, 'dap');

/**
 * @param {any} message
 * @returns {string} What the schema objects to, or nothing.
 */
export function objectionTo(message) {
  const name = message.type === 'event' ? `${message.event}Event` : `${message.success ? message.command : 'error'}Response`;
  const validate = ajv.getSchema(`dap#/definitions/${name[0].toUpperCase()}${name.slice(1)}`);
  if (!validate) return `the protocol has no ${name}`;
  return validate(message) ? '' : `${name}: ${ajv.errorsText(validate.errors)}`;
}

export class Editor extends DebugClient {
  /** @type {any[]} */
  messages = [];

  /** @param {import('node:test').TestContext} test Ends the session, and checks its messages. */
  constructor(test) {
    super(borescope, 'dap', 'borescope');
    this.defaultTimeout = 120_000;
    const client = /** @type {any} */ (this);
    const dispatch = client.dispatch.bind(this);
    client.dispatch = (/** @type {string} */ text) => {
      this.messages.push(JSON.parse(text));
      dispatch(text);
    };
    test.after(async () => {
      await this.stop();
      assert.deepEqual(this.messages.map(objectionTo).filter(Boolean), []);
      assert.deepEqual(this.messages.map(({ seq }) => seq), this.messages.map((_, index) => index + 1));
    });
  }

  /**
   * @param {string} command
   * @param {object} [parameters]
   * @returns {Promise<any>} The response's body.
   */
  async ask(command, parameters = {}) {
    return (await this.send(command, parameters)).body;
  }

  /**
   * The next event of a kind. Unlike waitForEvent, it leaves no timer running.
   * @param {string} kind
   * @returns {Promise<any>} Its body.
   */
  next(kind) {
    return new Promise((resolve) => this.once(kind, (event) => resolve(event.body)));
  }

  /**
   * Launches, and leaves the configuration open for breakpoints.
   * @param {object} configuration
   * @param {object} [client] More arguments for `initialize`.
   */
  async open(configuration, client = {}) {
    await this.start();
    await this.ask('initialize', { adapterID: 'borescope', pathFormat: 'path', ...client });
    await Promise.all([this.next('initialized'), this.ask('launch', configuration)]);
  }

  /**
   * Sends a request that moves the run.
   * @param {string} command
   * @param {object} [parameters]
   * @returns {Promise<any>} The `stopped` event, with `at` as "function:line".
   */
  async move(command, parameters = {}) {
    const [stop, answer] = await Promise.all([this.next('stopped'), this.ask(command, { threadId: 1, ...parameters })]);
    const [top] = await this.frames();
    return { ...stop, answer, top, at: `${top.name}:${top.line}` };
  }

  begin() {
    return this.move('configurationDone');
  }

  /** @param {string} expression A command of the console that moves. */
  moveBy(expression) {
    return this.move('evaluate', { expression, context: 'repl' });
  }

  /** @returns {Promise<StackFrame[]>} */
  async frames() {
    return (await this.ask('stackTrace', { threadId: 1 })).stackFrames;
  }

  /**
   * @param {string} expression
   * @param {object} [parameters]
   * @returns {Promise<string>}
   */
  async value(expression, parameters = {}) {
    return (await this.ask('evaluate', { expression, context: 'watch', ...parameters })).result;
  }

  /**
   * @param {{variablesReference: number}} parent
   * @param {object} [parameters]
   * @returns {Promise<Record<string, Variable>>}
   */
  async unfold({ variablesReference }, parameters = {}) {
    const { variables } = await this.ask('variables', { variablesReference, ...parameters });
    return Object.fromEntries(variables.map((/** @type {Variable} */ each) => [each.name, each]));
  }

  /**
   * @param {string} name
   * @param {number} [frameId]
   * @returns {Promise<{variablesReference: number}>}
   */
  async scope(name, frameId = 1) {
    return (await this.ask('scopes', { frameId })).scopes.find((/** @type {any} */ each) => each.name === name);
  }

  /**
   * @param {string} file
   * @param {object[]} breakpoints
   * @returns {Promise<any[]>}
   */
  async breakAt(file, ...breakpoints) {
    return (await this.ask('setBreakpoints', { source: { path: file }, breakpoints })).breakpoints;
  }

  /**
   * @param {string} category
   * @returns {string} All that the debug console has been sent.
   */
  printed(category) {
    return this.messages
      .filter(({ event, body }) => event === 'output' && body.category === category)
      .map(({ body }) => body.output)
      .join('');
  }
}
