// Whatever stops the daemon, the next one finds each lane as it was, and the gate no wider.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Mishaps } from '../endurance/mishaps.js';
import { Instance, page, scratchFolder, signalEach, startServer, waitFor } from './harness/index.js';

const SECRET = 'given-91c2e87f3a';

const mishaps = new Mishaps();
const lanes = new Instance(mishaps.env);
const folder = scratchFolder();
const site = await startServer(() => page('<form action="/typed"><input name="text" autofocus></form>'));
const policy = join(folder, 'policy.json');
writeFileSync(policy, JSON.stringify({ version: 1, deny: ['denied.test'], secrets: [{ name: 'GIVEN', hosts: ['api.test'] }] }));

const hosts = site.map('denied.test', 'added.test', 'granted.test', 'held.test');
const lane = await lanes.newLane(['--policy', policy, ...site.allow('api.test', 'blocked.test'), ...hosts], { env: { GIVEN: SECRET } });
const record = join(lanes.stateFolder, 'lanes', readdirSync(join(lanes.stateFolder, 'lanes'))[0], 'lane.json');

/** @param {string} host @returns {Promise<string>} */
const statusOf = async (host, from = lane) => (await from.shell(`curl -so /dev/null -w '%{http_code}' https://${host}/`)).stdout;
const stateOf = async (which = lane) => Object.values((({ phase, control }) => ({ phase, control }))(await which.show()));

test('a killed daemon’s lane keeps its desktop, policy, token, port and copies', async () => {
  const [{ LANES_URL, LANES_TOKEN }] = await lanes.json(['env', lane.name]);
  await lanes.ok(['allow', lane.name, 'added.test']);
  await lanes.ok(['block', lane.name, 'blocked.test']);
  const granted = statusOf('granted.test');
  await lanes.approve((await lanes.waitForApproval()).id, 'lane');
  await granted;
  writeFileSync(join(folder, 'note.txt'), 'before\n');
  await lanes.ok(['copy-in', lane.name, join(folder, 'note.txt')]);
  await lane.shell('echo after > note.txt');
  await lane.act('navigate', { url: 'https://api.test/' });
  await lane.act('type', { text: 'half' });
  rmSync(policy);

  await lanes.stopDaemon();
  assert.deepEqual(await stateOf(), ['running', 'agent']);
  const headers = { authorization: `Bearer ${LANES_TOKEN}` };
  assert.equal((await fetch(`${LANES_URL}/v1/tools/type`, { method: 'POST', headers, body: '{"text": " typed\\n"}' })).status, 200);
  assert.equal((await site.waitForRequest('/typed')).query.get('text'), 'half typed');

  const statuses = [];
  for (const name of ['api', 'added', 'granted', 'blocked', 'denied']) statuses.push(await statusOf(`${name}.test`));
  assert.deepEqual(statuses, ['200', '200', '200', '403', '403']);
  assert.match((await lanes.run(['diff', lane.name])).stdout, /-before\n\+after/);
});

test('a secret from the environment was never stored, and the lane says that it is gone', async () => {
  assert.throws(() => execFileSync('grep', ['-r', SECRET, lanes.stateFolder]), { status: 1 });
  assert.match((await lane.show()).reason, /no longer filled in: GIVEN/);
  await lane.shell('curl -s -H "Authorization: lanes-secret-GIVEN" https://api.test/secret');
  assert.equal(site.requestsFor('/secret')[0].headers.authorization, 'lanes-secret-GIVEN');
});

test('a request that was held needs a fresh approval', async () => {
  await lane.act('shell', { command: 'until curl -sf https://held.test/held; do sleep 0.2; done', background: true });
  const before = await lanes.waitForApproval();
  await lanes.stopDaemon();
  const after = await lanes.waitForApproval();
  assert.notEqual(after.id, before.id);
  assert.deepEqual(site.requestsFor('/held'), []);
  await lanes.approve(after.id);
  await site.waitForRequest('/held');
});

test('a takeover becomes a pause', async () => {
  await lane.takeOverAndType('x');
  await lanes.stopDaemon();
  assert.deepEqual(await stateOf(), ['running', 'paused']);
  await lanes.ok(['resume', lane.name]);
  assert.match((await lane.act('screenshot')).text, /took this lane over/);
});

for (const signal of ['SIGTERM', 'SIGHUP']) {
  test(`after ${signal}, several commands at once find one daemon and the lane running`, async () => {
    await lane.act('shell', { command: `exec -a ${signal} sleep 9999`, background: true });
    await lanes.stopDaemon(signal);
    const lists = await Promise.all([1, 2, 3].map(() => lanes.json(['list'])));
    assert.deepEqual(lists.map(([{ phase }]) => phase), ['running', 'running', 'running']);
    await waitFor('one daemon', () => lanes.processes().filter(({ name }) => name === 'lanesd').length === 1);
    assert.equal((await lane.shell(`grep -las '^${signal}' /proc/[0-9]*/cmdline | wc -l`)).stdout, '1\n');
  });
}

test('a block that a full disk kept off the record leaves the lane paused', async () => {
  mishaps.setDiskFull(true);
  await lanes.ok(['block', lane.name, 'added.test']);
  await lanes.stopDaemon();
  mishaps.setDiskFull(false);
  assert.deepEqual(await stateOf(), ['running', 'paused']);
  assert.match((await lane.show()).reason, /could not be written/);
  await lanes.ok(['resume', lane.name]);
});

test('once the disk has room again, the record catches up by itself', async () => {
  const idle = await lanes.newLane(['--kind', 'shell']);
  await lanes.ok(['park', '--files-only', idle.name]);
  const [{ lane_id: id }] = await idle.log();
  const isCurrent = () => existsSync(join(record, '../..', id, 'lane.json'));
  mishaps.setDiskFull(true);
  await lanes.ok(['block', idle.name, 'added.test']);
  assert.ok(!isCurrent());
  mishaps.setDiskFull(false);

  await waitFor('its record', isCurrent);
  await lanes.stopDaemon();
  assert.deepEqual(await stateOf(idle), ['parked', 'agent']);
  await idle.remove();
});

test('a question whose time passed while the host slept expires', async () => {
  const call = lane.call('request_approval', { action: 'Sleep', reason: 'Night' });
  await lanes.waitForApproval();
  mishaps.setClock(3600);
  assert.equal((await call).status, 5);
  mishaps.setClock(0);
});

test('a newer record is refused untouched, and a damaged one costs no lane its files', async () => {
  await lanes.stopDaemon();
  const text = readFileSync(record, 'utf8');
  const newer = text.replace('"version":1', '"version":2');
  writeFileSync(record, newer);
  const { status, stderr } = await lanes.run(['list']);
  assert.deepEqual([status, /newer Lanes/.test(stderr), readFileSync(record, 'utf8')], [4, true, newer]);

  writeFileSync(record, text.slice(0, 100));
  assert.deepEqual(await lanes.json(['list']), []);
  assert.equal(lanes.containers().length, 1);
  await lanes.stopDaemon();
  writeFileSync(record, text);
  assert.deepEqual(await stateOf(), ['running', 'agent']);
});

test('after a reboot a lane is parked with its files, and wakes', async () => {
  await lanes.stopDaemon();
  signalEach(lanes.laneProcesses(/lanes-guest\0serve/).map(({ pid }) => pid), 'SIGKILL');
  await waitFor('the container to stop', () => lanes.laneProcesses(/./).length === 0);

  const { phase, parking, reason } = await lane.show();
  assert.deepEqual([phase, parking, /as at a reboot/.test(reason)], ['parked', 'files', true]);
  assert.equal((await lane.shell('cat note.txt')).stdout, 'after\n');
});

test('a parked lane still shows its last frame to the next daemon', async () => {
  // Until the agent has looked, the screen counts as that of the takeover, which is never stored.
  await lane.act('screenshot');
  await lanes.ok(['park', '--files-only', lane.name]);
  await lanes.stopDaemon();
  await lane.show();
  assert.match(lane.callOnBus('OpenScreen'), /uint32 1280\s+uint32 800/);
});
