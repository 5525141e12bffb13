// The only code that knows test runners. It notes the moment when one gives up on a test, and has no
// say in causes. Under any other, core/diagnose/test_calls.cpp finds the tests that are left pending.

/**
 * These run each test inside a promise whose executor first sets the test's deadline.
 * @type {{maker: RegExp, currentTest: (realm: any) => unknown}[]}
 */
const DEADLINE_RUNNERS = [
  {
    maker: /\/jest-circus\/.* callAsyncCircusFn$/,
    currentTest(realm) {
      const state = realm[Symbol.for('$$jest-matchers-object')]?.state;
      return state?.currentConcurrentTestName?.() ?? state?.currentTestName ?? state?.testPath;
    },
  },
  {
    maker: /\/(@vitest\/runner|vitest)\/dist\/.* runWithTimeout$/,
    currentTest(realm) {
      const names = [];
      for (let task = realm.__vitest_worker__?.current; task; task = task.suite) names.unshift(task.name);
      return names.filter(Boolean).join(' > ');
    },
  },
];

/**
 * @param {Host} host
 * @returns {(ticket: number, timer: any) => number} Gives the scope of the test whose deadline a
 *   timer is, or zero.
 */
function watchTestDeadlines(host) {
  /** @type {Map<number, typeof DEADLINE_RUNNERS[0] | undefined>} */
  const runnersBySite = new Map();
  let lastTicket = 0;

  return (ticket, timer) => {
    const site = host.siteOf(ticket);
    if (!runnersBySite.has(site)) {
      const maker = host.makerOf(ticket);
      runnersBySite.set(site, DEADLINE_RUNNERS.find((runner) => runner.maker.test(maker)));
    }
    const runner = runnersBySite.get(site);
    // Later timers inside the same executor are the test's own.
    if (!runner || ticket === lastTicket) return 0;
    lastTicket = ticket;
    const scope = host.beginRoot(ScopeKind.TEST, host.intern(String(runner.currentTest(host.realmOf(timer._onTimeout)) ?? '')), '');
    host.setRootPromise(scope, ticket);
    intercept(timer, '_onTimeout', (target, self, args) => {
      host.giveUpRoot(scope);
      return Reflect.apply(target, self, args);
    });
    return scope;
  };
}

/**
 * @param {Host} host
 * @param {string} name Empty if the source is to say it.
 * @param {number | undefined} ticket The promise that the test returned.
 */
function giveUpTest(host, name, ticket) {
  const scope = host.beginRoot(ScopeKind.TEST, host.intern(name), '');
  if (ticket) host.setRootPromise(scope, ticket);
  (ticket ? host.giveUpRoot : host.abandonRoot)(scope);
}

/**
 * Mocha's runner emits 'fail' before any teardown.
 * @param {Host} host
 * @param {any} test Or a hook.
 * @param {any} error
 */
function noteMochaFailure(host, test, error) {
  if (typeof test?.titlePath !== 'function' || error?.code !== 'ERR_MOCHA_TIMEOUT') return;
  const ticket = test.async ? undefined : host.awaitedBy('/mocha/');
  // A test that blocks the thread and then calls `done` gets the same error, from its own frame.
  const thrower = String(error.stack).split('\n').find((line) => /^\s+at /.test(line) && !line.includes('/mocha/'));
  if (ticket || (test.async && thrower?.includes('node:internal/timers'))) giveUpTest(host, test.titlePath().join(' > '), ticket);
}

/**
 * Jasmine tells a test's name only to reporters. One is added once a test has timed out.
 * @param {Host} host
 * @param {any} realm
 * @returns {(timer: any) => void}
 */
function watchJasmine(host, realm) {
  let isListening = false;
  let owesDone = false;

  /** @param {any} result */
  function onResult(result) {
    if (owesDone && result.failedExpectations.some((/** @type {any} */ failure) => /Timeout - Async/.test(failure.message))) {
      giveUpTest(host, result.fullName ?? '', undefined);
    }
    owesDone = false;
  }

  /** @type {Trap} */
  function expire(target, self, args) {
    const ticket = host.awaitedBy('/jasmine-core/');
    if (ticket) giveUpTest(host, '', ticket);
    owesDone = !ticket;
    if (owesDone && !isListening) {
      isListening = true;
      try {
        realm.jasmine.getEnv().addReporter({ specDone: onResult, suiteDone: onResult, jasmineDone: onResult });
      } catch {
        // It takes no reporters in a parallel run.
      }
    }
    return Reflect.apply(target, self, args);
  }

  return (timer) => {
    if (!('jasmine' in realm) || timer._repeat || timer._idleTimeout <= 1) return;
    if (host.caller()?.includes('/jasmine-core/')) intercept(timer, '_onTimeout', expire);
  };
}

/**
 * Node's own runner calls each test through AsyncResource, and aborts its signal when it is over.
 * @param {Host} host
 * @param {any} AsyncResource
 */
function watchNodeTests(host, AsyncResource) {
  intercept(AsyncResource.prototype, 'runInAsyncScope', (target, test, args) => {
    const isTest = Object.hasOwn(test, 'subtests') && args[0] === test.fn && test.parent;
    if (!isTest || host.classOf(test) !== 'Test') return Reflect.apply(target, test, args);
    const names = [];
    for (let part = test; part.parent; part = part.parent) names.unshift(part.name);
    const scope = host.beginRoot(ScopeKind.TEST, host.intern(names.join(' > ')), '');
    let ticket = 0;
    test.signal.addEventListener('abort', () => {
      const cutShort = test.cancelled && (ticket ? host.isPending(ticket) : test.fn.length > 1);
      const waitsForSubtest = test.subtests.some((/** @type {any} */ subtest) => subtest.startTime && !subtest.passed);
      (cutShort && !waitsForSubtest ? host.giveUpRoot : host.endRoot)(scope);
    });
    const result = applyInScope(host, scope, target, test, args);
    ticket = host.ticketOf(result) ?? 0;
    if (ticket) host.setRootPromise(scope, ticket);
    if (!ticket && test.fn.length <= 1) host.endRoot(scope);
    return result;
  });
}
