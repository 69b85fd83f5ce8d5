// The warm pool.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Instance, page, startServer, waitFor } from './harness/index.js';

const lanes = new Instance();
const site = await startServer(() => page('<h1>Hello</h1>'));
const SHELL = ['--kind', 'shell'];
const waitForReady = (count) => waitFor(`${count} warm`, async () => (await lanes.json(['pool']))[0]?.ready === count);
const containerOf = async (lane) => `lanes-${lanes.name}-${(await lane.log())[0].lane_id}`;

test('it is off until asked for, and refuses what it cannot keep', async () => {
  assert.deepEqual(await lanes.json(['pool']), []);
  for (const [status, ...args] of [[2, 'many'], [2, '33'], [2, '1', '--kind', 'cake'], [2, '--kind', 'shell'], [4, '1', '--image', 'absent']])
    assert.equal((await lanes.run(['pool', ...args])).status, status, args.join(' '));
  assert.deepEqual(await lanes.json(['pool']), []);
});

test('a lane from the pool has its own policy, and its browser works', async () => {
  await lanes.ok(['pool', '1']);
  await waitForReady(1);
  const [warm] = lanes.containers();
  assert.deepEqual(await lanes.json(['list']), []);
  assert.ok((await lanes.json(['budget']))[0].committed_bytes > 0);

  const lane = await lanes.newLane(['--policy', 'locked', ...site.allow('site.test')]);
  await lanes.ok(['pool', '0']);
  assert.equal(await containerOf(lane), warm);
  assert.ok((await lane.act('navigate', { url: 'https://site.test/' })).image);
  assert.equal(site.requestsFor('/').length, 1);
  assert.equal((await lane.finish('navigate', { url: 'https://other.test/' })).status, 3);
  await lane.remove();
  await waitFor('no containers', () => lanes.containers().length === 0);
});

test('a lane is never used twice, and one of another shape starts cold', async () => {
  await lanes.ok(['budget', '300M']);
  await lanes.ok(['pool', '1', ...SHELL]);
  await waitForReady(1);
  const [warm] = lanes.containers();
  const other = await lanes.newLane([...SHELL, '--cpus', '1']);
  assert.notEqual(await containerOf(other), warm);
  await other.remove();

  const first = await lanes.newLane(SHELL);
  assert.equal(await containerOf(first), warm);
  await first.shell('touch mark');
  await first.remove();
  await waitForReady(1);
  const second = await lanes.newLane(SHELL);
  assert.notEqual(await containerOf(second), warm);
  assert.equal((await second.shell('test -e mark')).exit_code, 1);
  await second.remove();
});

test('it is given up for a lane that needs the room', async () => {
  await waitForReady(1);
  const large = await lanes.newLane([...SHELL, '--memory', '300M']);
  assert.deepEqual(lanes.containers(), [await containerOf(large)]);
  await waitForReady(0);
});

test('a shutdown empties it, and the next daemon fills it again', async () => {
  await lanes.ok(['shutdown']);
  assert.deepEqual(lanes.containers(), []);
  await waitForReady(1);
  assert.deepEqual(await lanes.json(['pool']), [{ image: 'desktop', tier: 'container', kind: 'shell', wanted: 1, ready: 1 }]);
  await lanes.ok(['shutdown']);
  assert.deepEqual(lanes.containers(), []);
});
