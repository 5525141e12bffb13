require('./lib/launcher-plugin.cjs');
