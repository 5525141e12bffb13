function attempt(tries) {
  return new Promise((resolve) => { // CULPRIT
    setTimeout(() => {
      if (tries > 0) attempt(tries - 1); // CULPRIT
      else resolve('done');
    }, 1);
  });
}
attempt(2).then(console.log); // STUCK
