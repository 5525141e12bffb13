'use strict';

const { execFile } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const vscode = require('vscode');
const { problemsOf } = require('./findings.cjs');

const TYPE = 'borescope';

/**
 * @param {vscode.WorkspaceFolder | undefined} folder
 * @returns {string}
 */
function findProgram(folder) {
  const root = folder?.uri.fsPath;
  const chosen = vscode.workspace.getConfiguration(TYPE, folder).get('path', '');
  const candidates = chosen
    ? [path.resolve(root ?? '', chosen)]
    : [root && path.join(root, 'node_modules/.bin'), ...(process.env.PATH ?? '').split(path.delimiter)].flatMap((each) =>
        each ? path.join(each, 'borescope') : [],
      );
  const program = candidates.find((each) => fs.existsSync(each));
  if (program) return program;
  const where = chosen ? `at ${candidates[0]}` : 'in node_modules or on the PATH';
  throw new Error(`Borescope's program is not ${where}. Install it, or name it in the setting borescope.path.`);
}

/**
 * The JSON that a command prints about a trace, whatever its exit status says about the finding.
 * @param {string} program
 * @param {string} command
 * @param {string} trace
 * @returns {Promise<any>}
 */
function ask(program, command, trace) {
  return new Promise((resolve, reject) => {
    execFile(program, [command, '--json', trace], { maxBuffer: Infinity }, (error, output, errors) => {
      if (output) resolve(output);
      else reject(new Error(errors.trim() || error?.message));
    });
  }).then(JSON.parse);
}

/**
 * The word at a place.
 * @param {import('./findings.cjs').Place} at
 * @returns {Promise<vscode.Location>}
 */
async function locate({ file, line, column }) {
  const uri = vscode.Uri.file(file);
  const position = new vscode.Position(Math.max(line - 1, 0), Math.max(column - 1, 0));
  if (line === 1 && column === 1) return new vscode.Location(uri, position); // It may be a whole trace.
  const document = await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
  return new vscode.Location(uri, document?.getWordRangeAtPosition(position) ?? position);
}

/**
 * @param {vscode.DiagnosticCollection} collection
 * @param {import('./findings.cjs').Problem[]} problems
 */
async function show(collection, problems) {
  collection.clear();
  for (const { at, message, severity, cause, related } of problems) {
    const { uri, range } = await locate(at);
    const diagnostic = new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity[severity]);
    diagnostic.source = TYPE;
    diagnostic.code = cause;
    diagnostic.relatedInformation = await Promise.all(
      related.map(async (clue) => new vscode.DiagnosticRelatedInformation(await locate(clue.at), clue.what)),
    );
    collection.set(uri, [...(collection.get(uri) ?? []), diagnostic]);
  }
}

/**
 * Shows a trace's findings, and debugs its Wasm if it has recorded any.
 * @param {vscode.DiagnosticCollection} collection
 * @param {vscode.Uri} [given]
 */
async function openTrace(collection, given) {
  const uri = given ?? (await vscode.window.showOpenDialog({ title: 'Open a Borescope Trace' }))?.[0];
  if (!uri) return;
  const folder = vscode.workspace.getWorkspaceFolder(uri) ?? vscode.workspace.workspaceFolders?.[0];
  const program = findProgram(folder);
  const trace = uri.fsPath;
  const name = path.basename(trace);
  const cwd = folder?.uri.fsPath ?? path.dirname(trace);
  const [report, info] = await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: `Reading ${name}` }, () =>
    Promise.all([ask(program, 'why', trace), ask(program, 'info', trace)]),
  );
  const problems = problemsOf(report, trace, cwd);
  await show(collection, problems);
  if (problems.length > 0) {
    const first = await locate(problems[0].at);
    if (first.uri.fsPath !== trace) await vscode.window.showTextDocument(first.uri, { selection: first.range });
    await vscode.commands.executeCommand('workbench.actions.view.problems');
  }
  if ('wasm.call' in info.categories) {
    await vscode.debug.startDebugging(folder, { type: TYPE, request: 'launch', name, program: trace, cwd });
  } else if (problems.length === 0) {
    const text = report.verdict === 'ok' ? `Nothing hung in ${name}, and it holds no recorded Wasm.` : report.limits.join(' ');
    vscode.window.showInformationMessage(withoutLinks(text));
  }
}

/**
 * A notification would make a link of `[text](command:…)`, and this text can come from a trace.
 * @param {string} text
 */
function withoutLinks(text) {
  return text.replaceAll('](', '] (');
}

/**
 * Runs a command of the debug console on a variable, or without one on the failing instruction.
 * @param {string} command
 * @param {{variable?: {evaluateName?: string}}} [context]
 */
async function goBack(command, context) {
  const focus = vscode.debug.activeStackItem;
  const frameId = focus instanceof vscode.DebugStackFrame ? focus.frameId : undefined;
  const expression = `\`${command} ${context?.variable?.evaluateName ?? ''}`;
  const answer = await vscode.debug.activeDebugSession?.customRequest('evaluate', { expression, frameId, context: 'repl' });
  if (answer) vscode.debug.activeDebugConsole.appendLine(answer.result);
}

/**
 * @param {string} name
 * @param {(argument?: any) => unknown} work
 */
function command(name, work) {
  return vscode.commands.registerCommand(`${TYPE}.${name}`, async (argument) => {
    try {
      await work(argument);
    } catch (error) {
      vscode.window.showErrorMessage(withoutLinks(/** @type {Error} */ (error).message));
    }
  });
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const collection = vscode.languages.createDiagnosticCollection(TYPE);
  context.subscriptions.push(
    collection,
    command('openTrace', (uri) => openTrace(collection, uri)),
    command('clearFindings', () => collection.clear()),
    command('origin', (variable) => goBack('origin', variable)),
    command('lastWrite', (variable) => goBack('last-write', variable)),
    vscode.debug.registerDebugAdapterDescriptorFactory(TYPE, {
      createDebugAdapterDescriptor: (session) => new vscode.DebugAdapterExecutable(findProgram(session.workspaceFolder), ['dap']),
    }),
    vscode.debug.registerDebugConfigurationProvider(TYPE, {
      // F5 without a launch.json opens one.
      resolveDebugConfiguration: (_, configuration) => (configuration.type ? configuration : null),
      resolveDebugConfigurationWithSubstitutedVariables(folder, configuration) {
        const root = folder?.uri.fsPath;
        return root ? { ...configuration, cwd: path.resolve(root, configuration.cwd ?? '') } : configuration;
      },
    }),
  );
}

module.exports = { activate };
