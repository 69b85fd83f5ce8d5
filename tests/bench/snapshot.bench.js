// A microVM from a snapshot against one that boots: from `lanes new` to a screenshot of its browser.
import assert from 'node:assert/strict';

import { Instance, alternate, benchmark, needImage, report, timed } from './harness/index.js';

const ROUNDS = Number(process.env.LANES_BENCH_ROUNDS ?? 3);
const PATIENCE = 900_000;

needImage('microvm');
const lanes = new Instance().shareSnapshot();

/** @param {'snapshot' | 'cold'} boot @returns {Promise<number>} milliseconds */
async function firstScreenshot(boot) {
  let lane, image;
  const time = await timed(async () => {
    lane = await lanes.newLane(['--tier', 'microvm', '--boot', boot], { timeout: PATIENCE });
    ({ image } = await lane.act('screenshot', { format: 'png' }));
  });

  assert.deepEqual([image.readUInt32BE(16), image.readUInt32BE(20)], [1280, 800]);
  const { stdout } = await lane.shell('uname -n; pgrep -c chromium', { timeout: 600 });
  assert.match(stdout, boot === 'cold' ? /^lane\n[1-9]/ : /^lane-\w+\n[1-9]/);
  await lane.remove();
  return time;
}

benchmark('snapshot', async () => {
  // This lane makes the snapshot, if there is none.
  await firstScreenshot('snapshot');
  const { snapshot, cold } = await alternate(ROUNDS, { snapshot: () => firstScreenshot('snapshot'), cold: () => firstScreenshot('cold') });
  report({
    name: 'First screenshot of a microVM from a snapshot',
    unit: 'ms',
    lanes: snapshot,
    baseline: { name: 'cold boot', samples: cold },
    target: { timesBetter: 10 },
  });
});
