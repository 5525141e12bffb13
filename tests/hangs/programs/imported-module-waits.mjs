// The imported module's own top-level await is stuck.
const plugin = await import('./lib/imported-module-waits-plugin.mjs');
console.log(plugin.settings);
