// Whether the daemon and the window grow while the same work goes on and on.
import assert from 'node:assert/strict';

import { Desktop } from '../window/desktop.js';
import { footprintOf } from './evidence.js';
import { IS_LONG } from './settings.js';

const MB = 2 ** 20;
const ALLOWED_GROWTH = 2 * MB;
/** Connections that a browser or a client keeps open come and go. */
const SPARE_DESCRIPTORS = 4;

/** @typedef {import('./evidence.js').Footprint} Footprint */

/** @param {Footprint[]} samples @returns {Footprint} what is kept, as against what is in use for a moment */
function floorOf(samples) {
  return { bytes: Math.min(...samples.map(({ bytes }) => bytes)), descriptors: Math.min(...samples.map(({ descriptors }) => descriptors)) };
}

export class Flatness {
  /** @param {import('../e2e/harness/index.js').Instance} lanes @returns {Promise<Flatness>} with the window open */
  static async watch(lanes) {
    const desktop = await Desktop.start(lanes);
    await desktop.openWindow();
    return new Flatness({ daemon: lanes.daemonPid(), window: desktop.window.child.pid });
  }

  /** @param {Record<string, number>} pids */
  constructor(pids) {
    this.programs = Object.entries(pids).map(([name, pid]) => ({ name, pid, samples: /** @type {Footprint[]} */ ([]) }));
  }

  sample() {
    for (const { pid, samples } of this.programs) samples.push(footprintOf(pid));
  }

  /** @returns {string} the last sample */
  describe() {
    return this.programs.map(({ name, samples }) => `${name} ${(samples.at(-1).bytes / MB).toFixed(1)} MB, ${samples.at(-1).descriptors} descriptors`).join('; ');
  }

  /**
   * Compares the last quarter with the second; the first fills caches. Only a long run judges memory.
   * @param {import('node:test').TestContext} t
   */
  judge(t) {
    const verdicts = this.programs.map(({ name, samples }) => {
      const quarters = [0, 1, 2, 3].map((n) => floorOf(samples.slice((samples.length * n) >> 2, (samples.length * (n + 1)) >> 2)));
      const sizes = quarters.map(({ bytes }) => (bytes / MB).toFixed(1)).join(', ');
      t.diagnostic(`${name} by quarter: ${sizes} MB; ${quarters.map(({ descriptors }) => descriptors).join(', ')} descriptors`);
      return { name, early: quarters[1], late: quarters[3] };
    });
    for (const { name, early, late } of verdicts) {
      assert.ok(late.descriptors <= early.descriptors + SPARE_DESCRIPTORS, `The ${name} keeps more and more descriptors.`);
      assert.ok(!IS_LONG || late.bytes - early.bytes <= ALLOWED_GROWTH, `The ${name} keeps more and more memory.`);
    }
  }
}
