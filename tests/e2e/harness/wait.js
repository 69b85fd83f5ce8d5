import { setTimeout as sleep } from 'node:timers/promises';

/** How many milliseconds anything may take on a busy machine. Only a failing test waits so long. */
export const PATIENCE = Number(process.env.LANES_TEST_PATIENCE ?? 180) * 1000;

/**
 * Calls `probe` until it returns something truthy, and returns that.
 * @template T
 * @param {string} what completes "Waited in vain for …"
 * @param {() => T | Promise<T>} probe
 * @param {{timeout?: number}} [options]
 * @returns {Promise<NonNullable<T>>}
 */
export async function waitFor(what, probe, { timeout = PATIENCE } = {}) {
  const deadline = Date.now() + timeout;
  for (let pause = 10; ; pause = Math.min(pause * 1.5, 250)) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Waited in vain for ${what}`);
    await sleep(pause);
  }
}
