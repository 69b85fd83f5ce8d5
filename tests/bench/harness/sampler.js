// What an instance's processes take of the host's memory, read from /proc without asking Lanes.
import { allPids, nameOf, readProc } from '../../e2e/harness/index.js';
import { proportionalBytes } from './usage.js';

const PAGE = 4096;
/** A proportional share is slow to read. In between, it moves with the process's anonymous pages. */
const SHARE_MS = 2000;

/**
 * @typedef {{isOurs: boolean, isOverhead?: boolean, share?: number, anonymous?: number, read?: number}} Seen
 * @typedef {{time: number, lanes: number, overhead: number}} Sample
 *   `lanes` is every container with its conmon and screen; `overhead` is the daemon and its commands.
 */

export class MemorySampler {
  /** @type {Sample[]} */
  samples = [];
  /** @type {Map<number, Seen>} */
  #seen = new Map();
  #timer;

  /** @param {import('../../e2e/harness/index.js').Instance} instance whose daemon runs @param {number} milliseconds */
  constructor(instance, milliseconds) {
    this.mark = `lanes-${instance.name}-`;
    this.#seen.set(instance.daemonPid(), { isOurs: true });
    this.#timer = setInterval(() => this.#sample(), milliseconds).unref();
  }

  stop() {
    clearInterval(this.#timer);
  }

  /** @param {number} pid @returns {Seen} */
  #identify(pid) {
    if (!this.#seen.has(pid)) {
      const parent = Number(/\) \S (\d+)/.exec(readProc(pid, 'stat'))?.[1] ?? 0);
      this.#seen.set(pid, { isOurs: readProc(pid, 'cmdline').includes(this.mark) || (parent > 1 && this.#identify(parent).isOurs) });
    }
    return this.#seen.get(pid);
  }

  /** @param {number} pid @param {Seen} seen @param {number} now @returns {number} */
  #weigh(pid, seen, now) {
    const [, resident = 0, shared = 0] = readProc(pid, 'statm').split(' ').map(Number);
    const anonymous = (resident - shared) * PAGE;
    if (resident === 0) return 0;
    if (now - (seen.read ?? 0) > SHARE_MS) {
      // The daemon's worker threads have children for a moment, which bear their names.
      const name = nameOf(pid);
      Object.assign(seen, { read: now, anonymous, share: proportionalBytes([pid]), isOverhead: /^(lanesd|watchdog|pool.*|podman|exe|runc.*|crun)$/.test(name) });
    }
    return Math.max(0, seen.share + anonymous - seen.anonymous);
  }

  #sample() {
    const sample = { time: Date.now(), lanes: 0, overhead: 0 };
    const pids = new Set(allPids());
    for (const pid of this.#seen.keys()) if (!pids.has(pid)) this.#seen.delete(pid);
    for (const pid of pids) {
      const seen = this.#identify(pid);
      const bytes = seen.isOurs ? this.#weigh(pid, seen, sample.time) : 0;
      sample[seen.isOverhead ? 'overhead' : 'lanes'] += bytes;
    }
    this.samples.push(sample);
  }
}
