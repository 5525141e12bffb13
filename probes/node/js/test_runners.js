// The only code that knows test runners. It finds roots, and has no say in causes.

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
