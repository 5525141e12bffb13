const log = require('./lib/idle-logger-in-a-module-plugin.cjs');
log('done');
