// Lanes that share a microVM. The cases use one group and run in order.
import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Instance, memoryOf, page, scratchFolder, startServer, waitFor } from './harness/index.js';

const lanes = new Instance();
const site = await startServer(() => page('<h1>Hello</h1>'));
const GROUP = ['--share', 'team', '--policy', 'read-web', ...site.map('other.test')];
const member = (name, ...flags) => lanes.newLane([...GROUP, '--name', name, '--kind', 'shell', ...flags]);

await lanes.ok(['budget', '4G']);
const [ann, bob] = await Promise.all([member('ann'), member('bob', '--memory', '128M')]);

async function output(lane, command) {
  const { exit_code, stdout, stderr } = await lane.shell(command, { timeout: 170 });
  assert.equal(exit_code, 0, `${command}: ${stderr}`);
  return stdout.trim();
}

const emulators = () => lanes.laneProcesses(/qemu-system/).map(({ pid }) => pid);

async function refusal(args) {
  const { status, stderr } = await lanes.run(args);
  return `${status}: ${stderr}`;
}

test('lanes that start at once are in one VM, which the budget counts once', async () => {
  const [a, b] = [await ann.show(), await bob.show()];
  for (const { tier, caveats } of [a, b]) assert.match(`${tier} ${caveats}`, /^microvm .*group “team”/);
  assert.equal(emulators().length, 1);

  const resident = () => memoryOf(emulators()[0], 'VmRSS');
  await waitFor('the lanes’ memory to add up to the VM’s', async () => {
    const sum = (await lanes.json(['list'])).reduce((total, lane) => total + lane.memory_bytes, 0);
    return Math.abs(sum / resident() - 1) < 0.1;
  });
});

test('a lane that does not suit the group is refused', async () => {
  const shell = ['new', '--kind', 'shell'];
  assert.match(await refusal([...shell, '--share', 'team']), /^2: .*one policy/);
  assert.match(await refusal([...shell, ...GROUP, '--allow', 'more.test']), /^2: .*one policy/);
  assert.match(await refusal([...shell, ...GROUP, '--tier', 'vm']), /^2: .*microVM/);
  assert.match(await refusal([...shell, ...GROUP, '--disk', '1G']), /^2: .*one disk/);
  assert.match(await refusal([...shell, ...GROUP, '--memory', '9G']), /^2: .*for its lanes/);
  assert.match(await refusal([...shell, '--share', '../x']), /^2: .*--share/);
  assert.match(await refusal(['fork', 'ann']), /^4: .*cannot be forked/);
  assert.equal((await lanes.json(['list'])).length, 2);
});

test('code that an agent ran in one lane is a warning on all', async () => {
  assert.equal((await bob.show()).agent_ran_code, false);
  await output(ann, 'true');
  assert.equal((await bob.show()).agent_ran_code, true);
});

// Ann holds something of each kind, and has an X server as a desktop would.
const PLANT = `
  for folder in ~ /tmp /var/tmp /dev/shm; do echo secret > $folder/anns-file; done
  ipcmk --shmem 4242
  python3 -m http.server --bind 127.0.0.1 8000 & Xtigervnc :7 -ac -SecurityTypes None -rfbport 5907 -localhost -geometry 200x200 -extension GLX &
  exec -a anns-program sleep 9999`;
const PROBES = {
  files: 'ls ~/anns-file /tmp/anns-file /var/tmp/anns-file /dev/shm/anns-file',
  'files by any path': 'ls /proc/*/root/home/agent/anns-file /var/lib/lanes-members/*/home/agent/anns-file',
  'shared memory': 'grep -w 4242 /proc/sysvipc/shm',
  processes: 'pgrep -f ^anns-program',
  screen: 'DISPLAY=:7 xset q',
  'screen by VNC': 'head -c 3 </dev/tcp/127.0.0.1/5907',
  'listening sockets': 'grep -E ":1F40|X11-unix/X7" /proc/net/tcp /proc/net/unix',
  connections: 'curl -s http://127.0.0.1:8000/anns-file',
};

/** The names of the probes that find anything. */
const findings = (lane) => output(lane, Object.entries(PROBES).map(([name, probe]) => `test -z "$(${probe})" || echo ${name}`).join('\n'));

test('no lane sees another’s files, processes, screen or connections', async () => {
  await ann.act('shell', { command: PLANT, background: true });
  await waitFor('ann to find all that is her own', async () => (await findings(ann)) === Object.keys(PROBES).join('\n'));
  assert.equal(await findings(bob), '');
  assert.equal(await output(bob, 'find / -xdev \\( -path /usr -o -path ~ -o -type l \\) -prune -o -writable -print 2>/dev/null | sort | xargs'), '/tmp /var/tmp');
});

test('each lane is another user to the kernel, in namespaces of its own', async () => {
  const facts = (lane) => output(lane, 'grep -w 1$ /proc/self/uid_map; cd /proc/self/ns; readlink user mnt pid net ipc uts cgroup');
  const [a, b] = (await Promise.all([facts(ann), facts(bob)])).map((text) => text.split('\n'));
  assert.equal(a.length, 8);
  a.forEach((fact, i) => assert.notEqual(fact, b[i]));
  for (const finding of await lanes.json(['verify', 'bob'])) assert.equal(finding.health, 'ok', finding.summary);
});

test('a lane that grows meets its own cap, and the other goes on', async () => {
  assert.equal((await bob.shell(`exec python3 -c 'from mmap import *; mmap(-1, 1 << 30, MAP_PRIVATE | MAP_POPULATE); print(1)'`, { timeout: 170 })).exit_code, 137);
  await waitFor('the tile to say so', async () => /memory/.test((await bob.show()).reason));
  await output(ann, PROBES.processes);
});

const READ = 'curl -s http://other.test/';

test('a file copied into one lane makes reading other sites ask in all', async () => {
  assert.match(await output(bob, READ), /Hello/);
  const file = join(scratchFolder(), 'notes');
  writeFileSync(file, 'private');
  await lanes.ok(['copy-in', 'ann', file]);

  const read = bob.shell(READ);
  await lanes.deny((await lanes.waitForApproval(({ lane }) => lane === 'bob')).id);
  await read;
  assert.equal(site.requests.length, 1);
});

test('what is allowed or blocked for one lane is so for all, and for a later one', async () => {
  await lanes.ok(['allow', 'ann', 'other.test']);
  assert.match(await output(bob, READ), /Hello/);
  await lanes.ok(['block', 'bob', 'other.test']);

  const cid = await member('cid');
  assert.equal((await cid.show()).agent_ran_code, true);
  for (const lane of [ann, cid]) assert.doesNotMatch((await lane.shell(READ)).stdout, /Hello/);
  assert.equal(site.requests.length, 2);
  await cid.remove();
});

test('the next daemon adopts the group', async () => {
  const before = emulators();
  await lanes.stopDaemon('SIGKILL');

  await output(ann, PROBES.processes);
  await output(bob, 'echo kept > ~/bobs-file');
  assert.deepEqual(emulators(), before);
  assert.match(await refusal(['new', '--share', 'team']), /^2: .*one policy/);
});

test('the group parks and wakes as one', async () => {
  await lanes.ok(['park', 'bob']);
  assert.deepEqual((await lanes.json(['list'])).map(({ phase }) => phase), ['parked', 'parked']);
  assert.deepEqual(emulators(), []);

  assert.equal(await output(bob, 'cat ~/bobs-file'), 'kept');
  await ann.waitForPhase('running');
  await output(ann, PROBES.processes);
});

test('the VM goes with its last lane', async () => {
  await ann.remove();
  assert.equal(await output(bob, 'cat ~/bobs-file'), 'kept');
  await bob.remove();
  assert.deepEqual(emulators(), []);
  assert.deepEqual(readdirSync(join(lanes.stateFolder, 'tiers/microvm')), []);
});
