// Lanes come and go under an open window, and nothing of them stays.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Instance, startServer, waitFor } from '../e2e/harness/index.js';
import { findLeftovers } from './evidence.js';
import { Flatness } from './flatness.js';
import { Dice, SEED, sizeOf } from './settings.js';

const COUNT = sizeOf(12, 500);
const DESKTOP_EVERY = 25;

const lanes = new Instance();
const site = await startServer();
const dice = new Dice(SEED);
const flatness = await Flatness.watch(lanes);

/** @type {((lane: import('../e2e/harness/index.js').Lane) => Promise<unknown>)[]} */
const USES = [
  async () => {},
  (lane) => lane.shell('curl -s https://site.test/'),
  (lane) => lanes.ok(['env', lane.name]),
  (lane) => lanes.ok(['pause', lane.name]),
  (lane) => lanes.ok(['park', lane.name]),
  async (lane) => {
    await lane.act('shell', { command: 'curl -s https://other.test/', background: true });
    await lanes.waitForApproval();
  },
];

test(`${COUNT} lanes are created and removed (seed ${SEED})`, async (t) => {
  for (let number = 0; number < COUNT; number++) {
    const kind = number % DESKTOP_EVERY === 0 ? 'desktop' : 'shell';
    const lane = await lanes.newLane(['--kind', kind, ...site.allow('site.test'), ...site.map('other.test')]);
    if (kind === 'desktop') await lane.act('screenshot');
    await dice.pick(USES)(lane);
    await lane.remove();
    flatness.sample();
  }

  flatness.judge(t);
  assert.deepEqual(await lanes.json(['list']), []);
  await waitFor('nothing to be left', () => findLeftovers(lanes, []).length === 0);
});
