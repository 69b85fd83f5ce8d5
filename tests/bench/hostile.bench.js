// What a hostile lane costs the daemon and its neighbour.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import { FLOODS, HostileInstance } from '../hostile/index.js';
import { Door, benchmark, cpuSeconds, memoryOf, needImage, report, timed } from './harness/index.js';

const SECONDS = 12;

/** @param {Door} door @param {number} seconds @returns {Promise<number[]>} the milliseconds of each call */
async function work(door, seconds) {
  const samples = [];
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(50))
    samples.push(await timed(async () => assert.match((await door.call('shell', { command: 'echo $((6 * 7))' })).content[0].text, /42/)));
  return samples;
}

for (const trick of FLOODS)
  benchmark(trick, async () => {
    needImage('container');
    const lanes = new HostileInstance();
    const door = await Door.open(await lanes.newLane(['--kind', 'shell']));
    const { lane: hostile } = await lanes.newWatchedLane();
    const daemon = [lanes.daemonPid()];
    const quiet = await work(door, SECONDS / 4);
    const [memory, cpu] = [memoryOf(daemon[0], 'VmHWM'), cpuSeconds(daemon)];

    await lanes.flood(hostile, trick);
    const flooded = await work(door, SECONDS);
    const growth = Math.round((memoryOf(daemon[0], 'VmHWM') - memory) / 2 ** 20);
    const share = Math.round(((cpuSeconds(daemon) - cpu) / SECONDS) * 100);
    await lanes.ok(['shutdown']);
    report({
      name: `A neighbour’s command during ${trick}`,
      unit: 'ms',
      lanes: flooded,
      baseline: { name: 'Before it', samples: quiet },
      note: `The daemon’s peak memory rose by ${growth} MB, and it used ${share}% of a core.`,
    });
  });
