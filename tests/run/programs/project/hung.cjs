// Prints what it can see of how it was started, and leaves a call blocked.
const { env, execArgv } = process;
console.log({ options: env.NODE_OPTIONS, execArgv, preloaded: globalThis.preloaded });
if (!env.HOME) console.log(Object.keys(env));

async function main() {
  await new Promise((resolve) => (globalThis.gate = { resolve })); // STUCK
}
main();
