import fs from 'node:fs';

function sizes(paths) {
  return new Promise((resolve) => {
    let left = paths.length;
    for (const path of paths) {
      fs.stat(path, (error) => {
        if (error) return; // CULPRIT
        if (--left === 0) resolve();
      });
    }
  });
}
await sizes(['.', '/no/such/file']); // STUCK
