class Client {
  pending = [];

  get(key) {
    return new Promise((resolve) => this.pending.push({ key, resolve }));
  }

  send(value) {
    this.last = value;
  }

  async retrying(work) {
    return await work();
  }
}
export const api = new Client();
await api.retrying(async () => {
  const user = await api.get('user');
  if (user === null) return;
  api.send(user);
});
