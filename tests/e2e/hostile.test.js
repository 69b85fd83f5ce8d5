// A lane whose guest and VNC server lie, stall and flood harms only itself.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { FLOODS, HostileInstance } from '../hostile/index.js';
import { startServer, waitFor } from './harness/index.js';

const lanes = new HostileInstance();
const site = await startServer(() => 'Hello');
const neighbour = await lanes.newLane(['--kind', 'shell', ...site.allow('shop.test')]);
const daemon = lanes.daemonPid();

async function assertNeighbourWorks() {
  assert.equal((await neighbour.shell('curl -s https://shop.test/')).stdout, 'Hello');
  assert.equal(lanes.daemonPid(), daemon);
}

test('answers that are too large, too deep or not the lane’s to give are failures', async (t) => {
  const lane = await lanes.newHostileLane();
  t.after(() => lane.remove());
  for (const [trick, words] of [['huge-message', /between 1 and/], ['many-values', /values/], ['deep-nesting', /deep/]]) {
    const { isError, text } = await lane.call('shell', { command: trick });
    assert.ok(isError, trick);
    assert.match(text, words);
  }
  assert.equal((await lane.call('shell', { command: 'false-denial' })).status, 1);
  assert.ok((await lane.shell('endless-output')).stdout.length <= 256 * 1024);
  await assertNeighbourWorks();
});

test('a thumbnail that strays outside its size is dropped for the screen itself', async (t) => {
  const { lane, viewer } = await lanes.newWatchedLane();
  t.after(() => lane.remove());
  await waitFor('a thumbnail', () => viewer.look('Thumbnail'));
  await lane.shell('stray-thumbnail');
  await waitFor('it to go', async () => !(await viewer.look('Thumbnail')));
  assert.equal((await viewer.look('Screen')).width, 1280);
});

test('whatever else fails, the kernel lets no lane take all of the host’s process ids', async () => {
  const most = Number((await neighbour.shell('bash -c "ulimit -Hu"')).stdout);
  assert.ok(most <= 0.75 * Number(readFileSync('/proc/sys/kernel/pid_max', 'utf8')), String(most));
});

for (const trick of FLOODS)
  test(`${trick} leaves the other lanes working, and the lane can be paused and removed`, async () => {
    const { lane } = await lanes.newWatchedLane();
    await lanes.flood(lane, trick);
    if (trick === 'fork-bomb') await waitFor('the bomb to go off', () => lanes.laneProcesses(/^perl/).length > 1000);
    for (let round = 0; round < 3; round++) await assertNeighbourWorks();
    await lanes.ok(['pause', lane.name]);
    await lane.remove();
    assert.equal(lanes.containers().length, 1);
    assert.equal(new Set(lanes.laneProcesses(/./).map(({ id }) => id)).size, 1);
  });
