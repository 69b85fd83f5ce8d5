// From `lanes new` to the first screenshot, with the browser up: from the warm pool, and cold.
import assert from 'node:assert/strict';

import { Instance, alternate, benchmark, needImage, report, timed, waitFor } from './harness/index.js';

const ROUNDS = Number(process.env.LANES_BENCH_ROUNDS ?? 10);

needImage('container');
const [warm, cold] = [new Instance(), new Instance()];

/** @param {Instance} instance @returns {Promise<number>} milliseconds */
async function firstScreenshot(instance) {
  // Neither side shares the machine with a refill, and both find their daemon running.
  await waitFor('a warm lane', async () => (await warm.json(['pool']))[0].ready === 1);
  await instance.ok(['budget']);

  let lane, picture;
  const milliseconds = await timed(async () => {
    lane = await instance.newLane();
    picture = (await lane.act('screenshot')).image;
  });
  assert.equal(picture.readUInt32BE(16), 1280);
  assert.equal((await lane.shell('pgrep -f -- --type=[r]enderer')).exit_code, 0);
  await lane.remove();
  return milliseconds;
}

benchmark('a warm lane', async () => {
  await warm.ok(['pool', '1']);
  const samples = await alternate(ROUNDS, { warm: () => firstScreenshot(warm), cold: () => firstScreenshot(cold) });
  report({
    name: 'First screenshot of a lane from the warm pool',
    unit: 'ms',
    lanes: samples.warm,
    baseline: { name: 'A cold container', samples: samples.cold },
    target: { timesBetter: 10 },
  });
});
