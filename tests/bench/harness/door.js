// A lane's agent door over one connection that stays open, as a real agent has it.
import assert from 'node:assert/strict';
import http from 'node:http';
import { finished } from 'node:stream/promises';

import { onCleanUp, textOf } from '../../e2e/harness/index.js';

export class Door {
  #agent = new http.Agent({ keepAlive: true });
  /** The milliseconds from the last call's start to its answer's last byte. */
  elapsed = 0;

  /** @param {import('../../e2e/harness/index.js').Lane} lane @returns {Promise<Door>} */
  static async open(lane) {
    return new Door((await lane.instance.json(['env', lane.name]))[0]);
  }

  /** @param {{LANES_URL: string, LANES_TOKEN: string}} variables */
  constructor(variables) {
    this.variables = variables;
    onCleanUp(() => this.#agent.destroy());
  }

  /**
   * A call that must succeed.
   * @param {string} tool @param {object} [args]
   * @returns {Promise<{content: {type: string, text?: string, data?: string}[]}>}
   */
  async call(tool, args = {}) {
    const { LANES_URL, LANES_TOKEN } = this.variables;
    const options = { method: 'POST', agent: this.#agent, headers: { authorization: `Bearer ${LANES_TOKEN}` } };
    const began = performance.now();
    const response = await new Promise((resolve, reject) =>
      http.request(`${LANES_URL}/v1/tools/${tool}`, options, resolve).on('error', reject).end(JSON.stringify(args)),
    );
    const chunks = [];
    await finished(response.on('data', (/** @type {Buffer} */ chunk) => chunks.push(chunk)));
    this.elapsed = performance.now() - began;

    const result = JSON.parse(Buffer.concat(chunks).toString());
    if (response.headers['lanes-outcome'] !== 'done') assert.fail(`${tool}: ${result.error ?? textOf(result)}`);
    return result;
  }
}
