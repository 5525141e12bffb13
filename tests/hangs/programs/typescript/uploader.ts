// Compiled for old targets, `await` becomes `yield` or a state machine inside a helper.
interface Slot {
  release(): void;
}

const waiting: Array<(slot: Slot) => void> = [];

function acquire(): Promise<Slot> {
  return new Promise((ok) => waiting.push(ok)); // CULPRIT
}

async function upload(name: string): Promise<string> {
  await Promise.resolve();
  const slot = await acquire(); // STUCK
  slot.release();
  return name;
}

async function main(): Promise<void> {
  console.log(await upload('report'));
}

main();
