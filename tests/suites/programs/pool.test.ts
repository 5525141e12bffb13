// Of twenty tests one hangs, unless FIXED is set. The line that imports the runner is added later.
import { Pool } from './pool.ts';

const sleep = (ms: number): Promise<void> => new Promise((wake) => setTimeout(wake, ms));

describe('pool', () => {
  for (let index: number = 0; index < 18; index++) {
    test(`is reused ${index}`, async () => {
      const pool: Pool = new Pool();
      await pool.acquire();
      const next: Promise<void> = pool.acquire();
      await Promise.race([sleep(1), new Promise<void>(() => {})]);
      pool.release();
      await next;
    });
  }

  slowTest('is released after a failure', async () => {
    const pool: Pool = new Pool();
    await pool.acquire();
    if (process.env.FIXED) pool.release();
    await pool.acquire(); // STUCK
  });

  test('works with fake timers', async () => {
    fakeTimers.start();
    const hour: Promise<void> = sleep(3_600_000);
    fakeTimers.advance(3_600_000);
    await hour;
    fakeTimers.stop();
  });
});
