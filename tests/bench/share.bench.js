// What five lanes cost the host in one shared microVM, and in a microVM each.
import assert from 'node:assert/strict';

import { Instance, benchmark, needImage, page, proportionalBytes, report, startServer } from './harness/index.js';

const LANES = 5;
const PATIENCE = 30 * 60 * 1000;

needImage('microvm');
const lanes = new Instance().shareSnapshot();
const site = await startServer(() => page('<h1>Hello</h1>'));
await lanes.ok(['budget', '12G']);

const emulators = () => lanes.laneProcesses(/qemu-system/).map(({ pid }) => pid);

/** Each lane fetches a page of its own, in its browser if it has one. */
const WORK = {
  shell: (/** @type {string} */ url) => ['shell', { command: `curl -fs ${url}`, timeout: 170 }],
  desktop: (/** @type {string} */ url) => ['navigate', { url }],
};

/**
 * @param {keyof WORK} kind @param {string[]} flags @param {number} machines how many VMs that makes
 * @returns {Promise<number>} their memory in MB, once every lane has worked
 */
async function measure(kind, flags, machines) {
  const started = [];
  for (let i = 0; i < LANES; i++) {
    const lane = await lanes.newLane(['--kind', kind, '--allow', 'site.test', ...site.map('site.test'), ...flags], { timeout: PATIENCE });
    const path = `/${lane.name}`;
    await lane.act(...WORK[kind](`http://site.test${path}`));
    assert.ok(site.requests.some((request) => request.url === path));
    started.push(lane);
  }
  assert.equal(emulators().length, machines);
  const bytes = proportionalBytes(emulators());
  for (const lane of started) await lane.remove();
  return bytes / 2 ** 20;
}

for (const kind of Object.keys(WORK))
  benchmark(`five ${kind} lanes`, async () => {
    const shared = await measure(kind, ['--share', kind], 1);
    const apart = await measure(kind, ['--tier', 'microvm'], LANES);
    report({ name: `Memory of five ${kind} lanes that share a microVM`, unit: 'MB', lanes: shared,
      baseline: { name: 'A microVM each', samples: apart }, target: { ratioAtMost: 0.5 } });
  });
