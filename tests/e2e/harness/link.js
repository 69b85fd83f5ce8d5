// The network between the daemon and a host, with a delay and a switch. The kernel may have no netem.
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

import { Process } from './process.js';

export const RELAY = fileURLToPath(new URL('relay.js', import.meta.url));

export class Link {
  port = 0;
  #relay;
  #lines;

  /** @param {string | number} target a loopback port, or the path of a socket */
  static async to(target) {
    const link = new Link();
    link.#relay = new Process(process.execPath, [RELAY, '0', String(target)]);
    link.#lines = createInterface({ input: link.#relay.child.stdout })[Symbol.asyncIterator]();
    link.port = JSON.parse((await link.#lines.next()).value).port;
    return link;
  }

  /** @param {{delay?: number, cut?: boolean}} change @returns {Promise<{out: number, back: number}>} */
  async #set(change) {
    this.#relay.child.stdin.write(`${JSON.stringify(change)}\n`);
    return JSON.parse((await this.#lines.next()).value);
  }

  /** @param {number} milliseconds that a round trip takes */
  setRoundTrip(milliseconds) {
    return this.#set({ delay: milliseconds / 2 });
  }

  /** From now on nothing arrives, and neither end is told. */
  cut() {
    return this.#set({ cut: true });
  }

  mend() {
    return this.#set({ cut: false });
  }

  /** The bytes so far, to the host and back, without the headers of TCP. */
  count() {
    return this.#set({});
  }
}
