let feed;
const stream = new ReadableStream({ start: (controller) => (feed = controller) });
async function pump(reader) {
  while (true) {
    const { done, value } = await reader.read();
    if (done) break;
    console.log(value);
  }
}
pump(stream.getReader());
feed.enqueue('done');
