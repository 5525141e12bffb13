export const settings = await new Promise((ok) => process.argv[9] && ok()); // STUCK
