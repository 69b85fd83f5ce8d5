// Faults at seeded moments, in the middle of work. See "Long runs" in docs/testing.md.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { CHANGES, QUESTIONS } from './errands.js';
import { findLeftovers } from './evidence.js';
import { FAULTS } from './faults.js';
import { Dice, IS_LONG, SEED, sizeOf } from './settings.js';
import { World } from './world.js';

/** How long after the start of the errands a fault may strike. */
const LATEST_MS = 900;
const NEEDS_VM = ['libvirt killed', 'QEMU killed'];

const dice = new Dice(SEED);
const world = await World.create();

/** @returns {string[]} each fault once, and in a long run by its share */
function planFaults() {
  const names = Object.keys(FAULTS);
  if (!IS_LONG) return dice.shuffle(names.filter((name) => !NEEDS_VM.includes(name)));

  // An emulated VM costs much, so it lives only through the last rounds.
  const all = dice.shuffle(names.flatMap((name) => Array(FAULTS[name].share).fill(name)));
  const others = all.filter((name) => !NEEDS_VM.includes(name));
  const plan = [...others.slice(14), ...dice.shuffle([...others.slice(0, 14), ...all.filter((name) => NEEDS_VM.includes(name))])];
  return Array.from({ length: sizeOf(0, plan.length) }, (_, index) => plan[index % plan.length]);
}

/** @param {string} name of a fault @param {number} round */
async function playRound(name, round) {
  const fault = FAULTS[name];
  const [change, question, moment] = [dice.pick(Object.keys(CHANGES)), dice.pick(QUESTIONS), dice.below(LATEST_MS)];
  const label = `${round}: ${name} ${moment} ms into “${change}”`;
  console.log(`# ${label}`);
  await fault.prepare?.(world);

  world.clients = [];
  const struck = sleep(moment).then(() => fault.strike(world, dice));
  const work = world.workers.map((worker) => world.act(worker, 'sleep 0.3; curl -s https://blocked.test/'));
  await Promise.all([struck, CHANGES[change](world, struck), question(world, struck), ...work]);

  await fault.mend?.(world);
  await world.auditLanes(label);
  await world.auditLeftovers(label);
}

const plan = planFaults();

test(`${plan.length} faults (seed ${SEED})`, async (t) => {
  for (const [index, name] of plan.entries()) await playRound(name, index + 1);

  world.auditRequests();
  world.auditHistory();
  await world.lanes.ok(['shutdown', '--all']);
  world.tally.leftovers.push(...findLeftovers(world.lanes, []), ...world.domains());

  const arrived = world.site.requests.filter(({ path }) => path.startsWith('/gated/')).length;
  t.diagnostic(`${world.totals.acknowledged} actions acknowledged; ${world.totals.questions} questions; ${arrived} guarded requests arrived`);
  t.diagnostic(Object.entries(world.tally).map(([name, { length }]) => `${length} ${name}`).join(', '));
  assert.deepEqual(world.tally, { unapproved: [], unrecorded: [], lost: [], leftovers: [] });
  assert.ok(world.totals.acknowledged > 0 && arrived > 0, 'No work was done, so nothing was shown.');
  assert.doesNotMatch(world.lanes.daemonLog(), /CRITICAL|ERROR|assertion/);
});
