// The program's promises, by the methods that they had before it could change them.
import { engine, realm } from '#host';

export const RealmPromise = realm.Promise;
const { then } = RealmPromise.prototype;
export const toPromise = RealmPromise.resolve.bind(RealmPromise);

/**
 * As `then`, but the wait is kept out of the trace.
 * @param {Promise<unknown>} promise
 * @param {((value: any) => void) | undefined} onValue
 * @param {(error: unknown) => void} onFailure
 */
export function react(promise, onValue, onFailure) {
  engine.untrack(Reflect.apply(then, promise, [onValue, onFailure]));
}
