// The other end is core/browser/recorder_link.cpp.
/* global link */

export const { send, limitBytes, clockOffset } = link;

/**
 * Waits for an answer, which the debugger gives while this is paused. Nothing else can make a page
 * wait whatever its content security policy is.
 * @param {string} question
 * @param {unknown} [subject]
 * @returns {any[]}
 */
export function ask(question, subject) {
  /** @type {unknown[]} */
  const answer = [subject];
  send(`ask ${question}`);
  // eslint-disable-next-line no-debugger
  debugger;
  return answer.slice(1);
}
