// A person at a window, without the window: one connection to one lane on the owner door.
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

import { Process } from './process.js';

/** @typedef {{width: number, height: number, colorAt: (x: number, y: number) => string}} Picture */

export class Owner {
  #process;
  #answers;
  /** Of the last takeover. */
  lease = '';

  /** @param {import('./instance.js').Lane} lane */
  constructor({ instance, name }) {
    const script = fileURLToPath(new URL('owner.py', import.meta.url));
    this.#process = new Process('/usr/bin/python3', [script, `${instance.runtimeFolder}/owner`, name]);
    this.#process.child.stdout.removeAllListeners('data');
    this.#answers = createInterface({ input: this.#process.child.stdout })[Symbol.asyncIterator]();
  }

  /** @param {string} method of the interface Lane @param {string} [signature] @param {unknown[]} values @returns {Promise<any[]>} */
  async call(method, signature = '', ...values) {
    this.#process.child.stdin.write(`${JSON.stringify([method, signature, ...values])}\n`);
    const { value, done } = await this.#answers.next();
    const answer = done ? { error: (await this.#process.done).stderr } : JSON.parse(value);
    if (answer.error !== undefined) throw new Error(answer.error);
    return answer.values;
  }

  async takeOver() {
    [this.lease] = await this.call('TakeOver');
  }

  async handBack(lease = this.lease) {
    await this.call('HandBack', 'ss', lease, '');
  }

  /** @param {'Screen' | 'Thumbnail'} which @returns {Promise<Picture | undefined>} with colors as RRGGBB */
  async look(which) {
    const [contents, width, height] = await this.call(`Open${which}`).catch((error) => {
      if (!/no picture/.test(error.message)) throw error;
      return [];
    });
    if (!contents) return undefined;
    const pixels = Buffer.from(contents, 'base64');
    return { width, height, colorAt: (x, y) => pixels.readUIntLE(4 * (y * width + x), 3).toString(16).padStart(6, '0') };
  }

  async leave() {
    this.#process.child.stdin.end();
    await this.#process.done;
  }
}
