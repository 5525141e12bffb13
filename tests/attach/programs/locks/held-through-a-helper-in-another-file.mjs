import { configLock, withConfig } from './lib/config.mjs';

withConfig(async () => {
  await new Promise((resolve) => setTimeout(resolve, 600_000));
});

const release = await configLock.acquire();
console.log('saved');
release();
