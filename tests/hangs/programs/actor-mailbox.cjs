function spawn(receive) {
  const mail = [];
  let wake = () => {};
  (async function run() {
    for (;;) {
      if (mail.length === 0) await new Promise((resolve) => (wake = resolve));
      await receive(mail.shift());
    }
  })();
  return (message) => {
    mail.push(message);
    wake();
  };
}
const send = spawn(async (message) => console.log(message));
send('done');
