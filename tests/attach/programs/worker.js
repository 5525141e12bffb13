/* global importScripts, location, postMessage */
importScripts('bank.js');
globalThis.startBank(location.search.slice(1), () => postMessage('beat'));
