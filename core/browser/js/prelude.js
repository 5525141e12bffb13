// Runs before any script of a page, a frame or a worker.

/**
 * @param {{mark: string, endsRun: boolean, limitBytes: number, clockOffset: number}} settings
 * @param {(link: object) => {finish(): void}} [startRecorder]
 */
function prepareRealm({ mark, endsRun, ...settings }, startRecorder) {
  /** @type {any} */
  const realm = globalThis;
  const send = realm.borescopeSend;
  delete realm.borescopeSend;
  // Chromium's trace then tells which thread this is.
  console.timeStamp(mark);
  const recorder = send && startRecorder?.({ send, ...settings });
  if (recorder && realm.top) realm.addEventListener('pagehide', recorder.finish);
  if (typeof realm.close !== 'function') return;
  realm.close = new Proxy(realm.close, {
    apply(close, self, values) {
      // The page stays until its heap has been read.
      if (endsRun && realm.top === realm && (self ?? realm) === realm) return send('close');
      if (!realm.top) recorder?.finish();
      return Reflect.apply(close, self, values);
    },
  });
}
