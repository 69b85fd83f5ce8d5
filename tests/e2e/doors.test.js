// Who else on this computer can get at Lanes, and what too much from anyone gets.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, statSync } from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';

import { BUILD_DIR, Instance, waitFor } from './harness/index.js';

const lanes = new Instance();
const lane = await lanes.newLane(['--kind', 'shell']);
await lanes.ok(['budget', '8G']);
const [{ LANES_URL, LANES_TOKEN }] = await lanes.json(['env', lane.name]);
const { port } = new URL(LANES_URL);
const headers = { authorization: `Bearer ${LANES_TOKEN}` };

// An ordinary user can be another by way of a subordinate id.
const AS_ANOTHER = [...(process.getuid() ? ['unshare', '--map-auto', '--map-root-user'] : []), 'setpriv', '--reuid=7', '--regid=7', '--clear-groups'];
const run = ([program, ...args], cwd = '/') => spawnSync(program, args, { cwd, encoding: 'utf8' });

test('another user can open none of Lanes’s folders', () => {
  assert.equal(run([...AS_ANOTHER, 'ls', '/usr']).status, 0);
  for (const folder of [lanes.configFolder, lanes.stateFolder, lanes.runtimeFolder, lanes.dataFolder]) {
    assert.equal(statSync(folder).mode & 0o77, 0, folder);
    assert.match(run([...AS_ANOTHER, 'ls'], folder).stderr, /Permission denied/);
  }
});

test('the owner door refuses another user, even one who is let through to its socket', (t) => {
  const ping = ['dbus-send', '--peer=unix:path=owner', '--print-reply', '/', 'org.freedesktop.DBus.Peer.Ping'];
  chmodSync(lanes.runtimeFolder, 0o755);
  chmodSync(join(lanes.runtimeFolder, 'owner'), 0o777);
  t.after(() => chmodSync(lanes.runtimeFolder, 0o700));

  assert.equal(run(ping, lanes.runtimeFolder).status, 0);
  const { status, stderr } = run([...AS_ANOTHER, ...ping], lanes.runtimeFolder);
  assert.notEqual(status, 0);
  assert.doesNotMatch(stderr, /Permission denied|No such/);
});

test('no token is in the arguments of a process, which every user can read', () => {
  assert.ok(!execFileSync('ps', ['-eww', '-o', 'args'], { encoding: 'utf8' }).includes(LANES_TOKEN));
});

test('strangers who crowd the port are dropped, and a client is not', async () => {
  const connect = async () => {
    const socket = net.connect(port, '127.0.0.1').on('error', () => {});
    await once(socket.resume(), 'connect');
    return socket;
  };
  const callOn = async (socket) => {
    socket.write(`POST /v1/tools/wait HTTP/1.1\r\nHost: localhost\r\nAuthorization: ${headers.authorization}\r\nContent-Length: 13\r\n\r\n{"seconds":0}`);
    return String((await once(socket, 'data'))[0]);
  };
  const client = await connect();
  assert.match(await callOn(client), /^HTTP\/1.1 200/);

  const strangers = [];
  for (let count = 0; count < 600; count++) strangers.push(await connect());
  await waitFor('the oldest to be dropped', () => strangers.filter((socket) => !socket.destroyed).length <= 256);
  await waitFor('their descriptors to be closed', () => readdirSync(`/proc/${lanes.daemonPid()}/fd`).length < 350);
  assert.match(await callOn(client), /^HTTP\/1.1 200/);
  assert.equal((await fetch(`${LANES_URL}/v1/tools`, { headers })).status, 200);
  for (const socket of [client, ...strangers]) socket.destroy();
});

test('a head without end is cut off', async () => {
  const socket = net.connect(port, '127.0.0.1').on('error', () => {}).resume();
  socket.write(`GET /v1/tools HTTP/1.1\r\nX: ${'x'.repeat(2 ** 20)}`);
  await waitFor('the connection to end', () => socket.destroyed || socket.bytesRead > 0);
  socket.destroy();
});

test('every program is position-independent, with fixed relocations and a guarded stack', () => {
  for (const program of ['cli/lanes', 'daemon/lanesd', 'screen/lanes-screen', 'window/lanes-window', 'guest/kit/lanes-guest']) {
    const facts = execFileSync('readelf', ['--wide', '--segments', '--dynamic', '--dyn-syms', join(BUILD_DIR, 'src', program)], { encoding: 'utf8' });
    for (const wanted of [/Flags:.* NOW.* PIE/, /GNU_RELRO/, /GNU_STACK.* RW /, /__stack_chk_fail/]) assert.match(facts, wanted, program);
  }
});
