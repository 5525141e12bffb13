import { execFile } from 'node:child_process';

await new Promise((resolve) => { // STUCK
  execFile('cat', resolve); // CULPRIT
});
