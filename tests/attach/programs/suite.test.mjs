import { describe, it } from 'node:test';

const jobs = [];
setInterval(() => console.log('beat'), 200);

describe('the queue', () => {
  it('starts empty', () => {});
  it('drains', async () => {
    await new Promise((resolve) => jobs.push(resolve)); // STUCK
  });
});
setInterval(() => jobs.length, 1000);
