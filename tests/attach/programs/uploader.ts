interface Part {
  done: () => void;
}

const parts: Part[] = [];

async function upload(): Promise<void> {
  await Promise.resolve();
  await new Promise<void>((done) => parts.push({ done })); // STUCK
}

upload();
setInterval(() => console.log('beat', parts.length), 200);
