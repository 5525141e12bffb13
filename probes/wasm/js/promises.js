// The program's promises, by the methods that they had before it could change them.
/* global native, realm */
/* exported RealmPromise, toPromise, react */

const { Promise: RealmPromise } = realm;
const { then } = RealmPromise.prototype;
const toPromise = RealmPromise.resolve.bind(RealmPromise);

/**
 * As `then`, but the wait is kept out of the trace.
 * @param {Promise<unknown>} promise
 * @param {((value: any) => void) | undefined} onValue
 * @param {(error: unknown) => void} onFailure
 */
function react(promise, onValue, onFailure) {
  native.untrack(Reflect.apply(then, promise, [onValue, onFailure]));
}
