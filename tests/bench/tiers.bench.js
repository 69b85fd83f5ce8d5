// For each tier and kind: how soon a lane can be used, and what one and ten of them take.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import { allOfLanes } from './baseline/index.js';
import { Instance, benchmark, needImage, proportionalBytes, report, timed, waitFor } from './harness/index.js';

const COUNT = 10;
const MB = 2 ** 20;
const CALM_MS = 5000;
const PATIENCE = 30 * 60 * 1000;

/** @param {Instance} lanes @param {string} kind @param {string[]} flags @returns {Promise<number>} ms to a lane's first answer */
function start(lanes, kind, flags) {
  return timed(async () => {
    const lane = await lanes.newLane(flags, { timeout: PATIENCE });
    if (kind === 'shell') assert.equal((await lane.shell('echo up')).stdout, 'up\n');
    else assert.equal((await lane.act('screenshot')).image.readUInt32BE(16), 1280);
  });
}

/** @param {Instance} lanes @returns {Promise<number>} megabytes, with the daemon */
async function measure(lanes) {
  await sleep(CALM_MS);
  const machines = lanes.laneProcesses(/qemu-system/).map(({ pid }) => pid);
  return proportionalBytes([...new Set([...allOfLanes(lanes), ...machines])]) / MB;
}

for (const tier of /** @type {const} */ (['container', 'microvm', 'vm']))
  for (const kind of ['desktop', 'browser', 'shell'])
    benchmark(`${tier} ${kind}`, async () => {
      needImage(tier);
      const lanes = new Instance();
      const flags = ['--tier', tier, '--kind', kind];
      const note = (/** @type {string} */ what, /** @type {string} */ unit, /** @type {number | number[]} */ value) =>
        report({ name: `${tier} ${kind}: ${what}`, unit, lanes: value });
      await lanes.ok(['budget', '20G']);

      // The first microVM of a sort makes the snapshot that the others start from.
      if (tier === 'microvm') {
        note('cold start', 'ms', await start(lanes, kind, [...flags, '--boot', 'cold']));
        await start(lanes, kind, flags);
        await lanes.ok(['rm', '--all']);
      }

      const starts = [await start(lanes, kind, flags)];
      note('memory of one', 'MB', await measure(lanes));
      // Ten boots of a full VM would take a quarter of an hour under emulation.
      if (tier === 'vm') await lanes.ok(['fork', (await lanes.json(['list']))[0].name, '--count', String(COUNT - 1)], { timeout: PATIENCE });
      else while (starts.length < COUNT) starts.push(await start(lanes, kind, flags));
      assert.equal((await lanes.json(['list'])).filter(({ phase }) => phase === 'running').length, COUNT);
      const memory = await measure(lanes);
      await lanes.ok(['rm', '--all']);
      note(tier === 'microvm' ? 'start from a snapshot' : 'cold start', 'ms', starts);
      note('memory of ten', 'MB', memory);
      note('density', 'lanes a GB', (COUNT * 1024) / memory);

      await lanes.ok(['pool', '1', ...flags]);
      await waitFor('a warm lane', async () => (await lanes.json(['pool']))[0].ready === 1, { timeout: PATIENCE });
      note('warm start', 'ms', await start(lanes, kind, flags));
      await lanes.ok(['shutdown', '--all']);
    });
