export class Pool {
  private waiting: Array<() => void> = [];
  private busy: boolean = false;

  async acquire(): Promise<void> {
    if (this.busy) await new Promise<void>((wake) => this.waiting.push(wake)); // STUCK
    this.busy = true;
  }

  release(): void {
    this.busy = false;
    this.waiting.shift()?.();
  }
}
