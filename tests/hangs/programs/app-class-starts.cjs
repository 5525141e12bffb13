class App {
  async start() {
    await this.loadConfig();
    await this.connect(); // STUCK
    this.ready = true;
  }
  async loadConfig() { await null; }
  connect() {
    return new Promise((resolve) => { // CULPRIT
      try { JSON.parse('{'); resolve(); } catch { this.failed = true; } // CULPRIT
    });
  }
}
const app = new App();
app.start();
process.on('SIGINT', () => process.exit());
