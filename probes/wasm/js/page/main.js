import { log } from '../host_log.js';
import { recorder as own } from '../recorder.js';
import { exposed } from './engine.js';
import { flush } from './sink.js';

// The debugger may call these between any two statements.
export const recorder = {
  giveUp: own.giveUp,
  flush,
  finish() {
    if (!log.isUnfinished) own.finish();
    flush();
  },
};
exposed.recorder = recorder;
