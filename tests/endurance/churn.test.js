// Lanes come and go under an open window, and nothing of them stays.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Instance, scratchFolder, startServer, waitFor } from '../e2e/harness/index.js';
import { findLeftovers } from './evidence.js';
import { Flatness } from './flatness.js';
import { Dice, IS_LONG, SEED, sizeOf } from './settings.js';

const COUNT = sizeOf(12, 500);
const AT_ONCE = IS_LONG ? 10 : 3;
const DESKTOP_EVERY = 25;

const lanes = new Instance({ TMPDIR: scratchFolder() });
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
    await lanes.waitForApproval((approval) => approval.lane === lane.name);
  },
];

/** @param {number} number */
async function makeUseAndRemove(number) {
  const [kind, use] = [number % DESKTOP_EVERY === 0 ? 'desktop' : 'shell', dice.pick(USES)];
  const lane = await lanes.newLane(['--kind', kind, ...site.allow('site.test'), ...site.map('other.test')]);
  if (kind === 'desktop') await lane.act('screenshot');
  await use(lane);
  await lane.remove();
}

test(`${COUNT} lanes are created and removed (seed ${SEED})`, async (t) => {
  for (let first = 0; first < COUNT; first += AT_ONCE) {
    await Promise.all(Array.from({ length: Math.min(AT_ONCE, COUNT - first) }, (_, index) => makeUseAndRemove(first + index)));
    flatness.sample();
    if (IS_LONG) console.log(`# ${first + AT_ONCE} lanes: ${flatness.describe()}`);
  }

  flatness.judge(t);
  assert.deepEqual(await lanes.json(['list']), []);
  await waitFor('nothing to be left', () => findLeftovers(lanes, []).length === 0).catch(() => assert.deepEqual(findLeftovers(lanes, []), []));
});
