// The budget, and the queue of lanes that wait for it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { Instance, Lane, waitFor } from './harness/index.js';

const MB = 2 ** 20;
const GB = 2 ** 30;
const lanes = new Instance();

/** @param {string} name @param {string} memory */
const flags = (name, memory) => ['--name', name, '--memory', memory, '--kind', 'shell'];
/** @returns {Promise<string[]>} such as "second queued 1" */
const states = async () =>
  (await lanes.json(['list'])).map(({ name, phase, queue_position }) => [name, phase, queue_position].join(' ').trim());

test('the budget is half of RAM until it is set, and then outlasts the daemon', async () => {
  const ram = Number(/MemTotal: +(\d+)/.exec(readFileSync('/proc/meminfo', 'utf8'))[1]) * 1024;
  const [usual] = await lanes.json(['budget']);
  assert.ok(Math.abs(usual.budget_bytes / ram - 0.5) < 0.01, `${usual.budget_bytes} of ${ram}`);

  await lanes.ok(['budget', '3G']);
  await lanes.ok(['shutdown']);
  assert.deepEqual(await lanes.json(['budget']), [{ budget_bytes: 3 * GB, committed_bytes: 0, used_bytes: 0 }]);
});

test('a lane that can never fit is refused at once', async () => {
  const { status, stderr } = await lanes.run(['new', '--memory', '4G']);
  assert.equal(status, 4);
  assert.match(stderr, /lanes budget/);
  assert.deepEqual(await states(), []);
});

test('lanes that do not fit wait in order, and say what for', async () => {
  await lanes.newLane(flags('first', '2G'));
  const second = await lanes.newLane([...flags('second', '2G'), '--no-wait']);
  await lanes.newLane([...flags('third', '2G'), '--no-wait']);

  assert.deepEqual(await states(), ['first running', 'second queued 1', 'third queued 2']);
  assert.match((await second.show()).reason, /1(\.0)?\sGB/);
  assert.equal((await lanes.json(['budget']))[0].committed_bytes, 2 * GB);
  assert.equal(lanes.containers().length, 1);
});

test('small lanes pass those that wait, but no more than fit beside them', async () => {
  await lanes.newLane(flags('small', '1G'));
  await lanes.ok(['rm', 'small']);
  await lanes.newLane([...flags('another', '1G'), '--no-wait']);
  assert.deepEqual(await states(), ['first running', 'second queued 1', 'third queued 2', 'another queued 3']);
  await lanes.ok(['rm', 'another']);
});

test('an interrupted “lanes new” takes its lane out of the queue', async () => {
  const command = lanes.start(['new', ...flags('fourth', '1G')]);
  await command.waitForOutput(/fourth is number 3 in the queue/);
  command.kill('SIGINT');

  const { signal, stdout } = await command.done;
  assert.deepEqual([signal, stdout], ['SIGINT', '']);
  assert.equal((await states()).length, 3);
});

test('“lanes new” fails if its lane is removed from the queue', async () => {
  const command = lanes.start(['new', ...flags('fourth', '1G')]);
  await command.waitForOutput(/in the queue/);
  await lanes.ok(['rm', 'fourth', 'third']);

  const { status, stderr } = await command.done;
  assert.equal(status, 1);
  assert.match(stderr, /removed before it started/);
});

test('a lane starts when another ends, and a call to it waits until then', async () => {
  const second = new Lane(lanes, 'second');
  const call = second.shell('echo here');
  await lanes.ok(['rm', 'first']);
  assert.equal((await call).stdout, 'here\n');
  assert.deepEqual(await states(), ['second running']);
});

test('a lane starts when the budget grows', async () => {
  const command = lanes.start(['new', ...flags('fifth', '2G')]);
  await waitFor('it to queue', async () => (await states()).includes('fifth queued 1'));
  await lanes.ok(['budget', '4G']);

  const { status, stdout } = await command.done;
  assert.deepEqual([status, stdout], [0, 'fifth\n']);
  assert.deepEqual(await states(), ['second running', 'fifth running']);
});

test('the person can move a lane to the front', async () => {
  await lanes.newLane([...flags('large', '4G'), '--no-wait']);
  await lanes.newLane([...flags('urgent', '3G'), '--no-wait']);
  await lanes.ok(['front', 'urgent']);
  assert.deepEqual((await states()).slice(2), ['large queued 2', 'urgent queued 1']);

  const { status, stderr } = await lanes.run(['front', 'second']);
  assert.deepEqual([status, stderr], [1, 'lanes: The lane is not in the queue.\n']);
  await lanes.ok(['rm', 'large', 'urgent']);
});

test('nothing behind the agent door raises the budget, a cap or a place in line', async () => {
  const client = await lanes.connectMcp(['--fleet', '2', '--memory', '1G']);
  const { tools } = await client.listTools();
  const words = tools.flatMap(({ name, inputSchema }) => [name, ...Object.keys(inputSchema.properties ?? {})]);
  assert.deepEqual(words.filter((word) => /budget|memory|cpus|disk|front|pool/.test(word)), []);
  assert.ok((await client.callTool({ name: 'new_lane', arguments: { name: 'greedy', memory: '1M' } })).isError);
  assert.ok(!(await client.callTool({ name: 'new_lane', arguments: { name: 'asked' } })).isError);

  const [{ LANES_URL, LANES_TOKEN }] = await lanes.json(['env', 'second']);
  for (const path of ['budget', 'tools/budget', 'tools/set_budget', 'tools/memory', 'tools/front', 'tools/pool']) {
    const headers = { authorization: `Bearer ${LANES_TOKEN}` };
    assert.equal((await fetch(`${LANES_URL}/v1/${path}`, { method: 'POST', headers, body: '{}' })).status, 404, path);
  }
  const seen = await new Lane(lanes, 'second').shell(`ls ${lanes.runtimeFolder}/owner ${lanes.configFolder}`);
  assert.deepEqual([seen.exit_code, seen.stdout], [2, '']);

  assert.equal((await lanes.json(['budget']))[0].budget_bytes, 4 * GB);
  assert.deepEqual(await states(), ['second running', 'fifth running', 'asked queued 1']);
  await lanes.ok(['rm', 'asked', 'second', 'fifth']);
  await client.close();
});

test('a reservation is learned from what such lanes used, and outlasts the daemon', async () => {
  const hold = `python3 -c 'import time; a = bytes([1]) * (150 << 20); time.sleep(999)' >/dev/null 2>&1 &`;
  await Promise.all([1, 2, 3].map(async () => {
    const lane = await lanes.newLane(['--kind', 'shell']);
    assert.equal((await lane.show()).reserved_bytes, 100 * MB);
    await lane.shell(hold);
    await waitFor('its use to be seen', async () => (await lane.show()).memory_bytes > 150 * MB);
  }));
  await lanes.ok(['shutdown']);

  const { reserved_bytes } = await (await lanes.newLane(['--kind', 'shell', '--no-wait'])).show();
  assert.ok(reserved_bytes > 165 * MB && reserved_bytes < 250 * MB, `${reserved_bytes / MB} MB`);
});
