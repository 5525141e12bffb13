await null;
await new Promise((resolve) => { if (process.env.NEVER_SET) resolve(); }); // STUCK
