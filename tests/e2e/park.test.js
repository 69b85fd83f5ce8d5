// A parked container loses nothing unless it is told to, and wakes when it is next wanted.
import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';

import { Instance, scratchFolder, signalEach, waitFor } from './harness/index.js';

const lanes = new Instance();
const lane = await lanes.newLane(['--kind', 'shell']);
const show = () => lane.show();
const sh = async (command) => (await lane.shell(command)).stdout.trim();

async function killContainers() {
  signalEach(lanes.laneProcesses(/./).map(({ pid }) => pid), 'SIGKILL');
  await waitFor('the container to stop', () => lanes.laneProcesses(/./).length === 0);
}

await lane.act('shell', { command: 'exec sleep 7777', background: true });
const SLEEPERS = 'cat /proc/[0-9]*/cmdline | tr "\\0" " " | grep -o "sleep [7]777" | wc -l';

test('a plain park keeps its programs, says where, and a tool call wakes it', async () => {
  const { status, stderr } = await lanes.run(['park', lane.name]);
  assert.equal(status, 0);
  assert.match(stderr, /stay in memory/);
  const { phase, parking, reserved_bytes } = await show();
  assert.deepEqual([phase, parking, reserved_bytes > 0], ['parked', 'frozen', true]);

  assert.equal(await sh(SLEEPERS), '1');
  assert.deepEqual([(await show()).phase, (await show()).parking], ['running', 'none']);
});

test('a file operation wakes it', async () => {
  const file = `${scratchFolder()}/note.txt`;
  writeFileSync(file, 'kept');
  await lanes.ok(['park', '--all']);
  await lanes.ok(['copy-in', lane.name, file]);
  assert.equal((await show()).phase, 'running');
});

test('a paused lane stays parked under a tool call, until it is resumed', async () => {
  await lanes.ok(['pause', lane.name]);
  await lanes.ok(['park', lane.name]);
  const call = lanes.start(['call', lane.name, 'shell', '{"command": "cat note.txt"}']);
  assert.deepEqual([(await show()).phase, (await show()).control], ['parked', 'paused']);
  await lanes.ok(['resume', lane.name]);
  assert.match((await call.done).stdout, /kept/);
});

test('parking cuts a call short, and that call does not wake it', async () => {
  const call = lane.call('shell', { command: 'sleep 8888' });
  await waitFor('the command to start', async () => /8888/.test((await show()).activity));
  await lanes.ok(['park', lane.name]);
  assert.match((await call).text, /was parked/);
  assert.equal((await show()).phase, 'parked');
});

test('with --files-only it has no process and no reservation, and wakes with its files alone', async () => {
  await lanes.ok(['park', '--files-only', lane.name]);
  const { phase, parking, reserved_bytes, memory_bytes } = await show();
  assert.deepEqual([phase, parking, reserved_bytes, memory_bytes], ['parked', 'files', 0, 0]);
  assert.deepEqual(lanes.containers(), []);

  const { text } = await lane.act('shell', { command: `cat note.txt; ${SLEEPERS}` });
  assert.match(text, /"kept0\\n"[^]*started again from its files/);
});

test('a frozen lane that is killed stays parked with its files, and can be saved', async () => {
  await lanes.ok(['park', lane.name]);
  await killContainers();
  await waitFor('the lane to notice', async () => (await show()).parking !== 'frozen');
  assert.deepEqual([(await show()).phase, (await show()).parking], ['parked', 'files']);
  await lanes.ok(['checkpoint', lane.name]);
  await lanes.ok(['rollback', lane.name]);
  assert.equal(await sh('cat note.txt'), 'kept');
});

test('a logout that reaches the lane before the daemon costs it no files, and it can be forked', async () => {
  const daemon = lanes.daemonPid();
  process.kill(daemon, 'SIGSTOP');
  await killContainers();
  process.kill(daemon, 'SIGTERM');
  await lanes.stopDaemon('SIGCONT');
  assert.deepEqual([(await show()).phase, (await show()).parking], ['parked', 'files']);

  const fork = await lanes.newLane(['--from', lane.name]);
  assert.equal((await fork.shell('cat note.txt')).stdout, 'kept');
  await fork.remove();
});

test('adoption ends no program of a lane that has outgrown its reservation', async () => {
  await lane.act('shell', { command: '(head -c 300M /dev/zero; sleep 9999) | tail -c 300M', background: true });
  await waitFor('the lane to grow', async () => (await show()).memory_bytes > 290 * 2 ** 20);
  const other = await lanes.newLane(['--kind', 'shell']);
  await lanes.stopDaemon();
  await other.remove();
  assert.equal(await sh('cat /proc/[0-9]*/comm | grep -cx tail'), '1');
});

test('an inside: command is not run again in a lane that has started afresh', async () => {
  const agent = 'inside:test -e began && exit; touch began; sleep 6666';
  const run = lanes.start(['run', '--agent', agent, '--kind', 'shell'], { cwd: scratchFolder() });
  await waitFor('the command to begin', () => lanes.laneProcesses(/^sleep\x006666/).length > 0);
  const { name } = (await lanes.json(['list'])).find((other) => other.name !== lane.name);
  await lanes.ok(['park', '--files-only', name]);
  const { status, stderr } = await run.done;
  assert.equal(status, 1);
  assert.match(stderr, /started again from its files/);
});

test('shutdown keeps a parked lane, and a daemon with no other exits', async () => {
  await lanes.newLane(['--kind', 'shell']);
  await lanes.ok(['park', '--files-only', lane.name]);
  assert.match((await lanes.run(['shutdown'])).stderr, /1 parked lane is kept/);

  assert.deepEqual((await lanes.json(['list'])).map(({ name, phase }) => [name, phase]), [[lane.name, 'parked']]);
  await waitFor('the daemon to exit', () => !lanes.daemonPid());
  assert.equal(await sh('cat note.txt'), 'kept');
});

test('a lane that wakes waits its turn for the budget', async () => {
  await lanes.ok(['park', '--files-only', lane.name]);
  await lanes.ok(['budget', '300M']);
  const other = await lanes.newLane(['--kind', 'shell', '--memory', '300M']);
  const call = lane.shell('cat note.txt');
  await lane.waitForPhase('queued');
  await other.remove();
  assert.equal((await call).stdout, 'kept');
});

test('shutdown --all leaves nothing of it', async () => {
  await lanes.ok(['park', '--files-only', lane.name]);
  await lanes.ok(['shutdown', '--all']);
  assert.deepEqual(['lanes', 'tiers/container'].flatMap((folder) => readdirSync(`${lanes.stateFolder}/${folder}`)), []);
});
