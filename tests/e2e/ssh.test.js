// Lanes on an SSH host, behind a real sshd and a link that the test can cut.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Instance, Lane, Process, Store, busyboxArchive, page, scratchFolder, startServer, waitFor } from './harness/index.js';
import { SshHost } from './harness/ssh-host.js';

const [here, there] = [new Store(), new Store()];
const host = await SshHost.start();
const agentSocket = join(scratchFolder(), 'agent');
await new Process('ssh-agent', ['-D', '-a', agentSocket]).waitForOutput(/Agent pid/);
const lanes = new Instance({ SSH_AUTH_SOCK: agentSocket });
const site = await startServer(({ method }) =>
  page(method === 'POST' ? '<h1>Thanks</h1>' : '<form method=post><button style="position:fixed;inset:0;width:100%">Count</button></form>'),
);
const SHELL = ['--kind', 'shell'];

/** @param {string} config @param {RegExp} message */
async function assertRefused(config, message) {
  const { status, stderr } = await lanes.run(['host', 'add', 'far', host.url, '--ssh-config', config]);
  assert.match(stderr, message);
  assert.equal(status, 4);
  assert.deepEqual(await lanes.json(['host', 'list']), []);
}

/** @param {Lane} lane @param {boolean} expected */
const waitForDisconnected = (lane, expected) =>
  waitFor(`disconnected to be ${expected}`, async () => Boolean((await lane.show()).disconnected) === expected);

const tenant = () => JSON.parse(readFileSync(join(lanes.stateFolder, 'hosts/far/tenancy.json'), 'utf8')).tenant;
const lanesThere = () => readdirSync(join(host.stateFolder(tenant()), 'tiers/container'));

test('what is no address or setting is refused before anything runs', async () => {
  for (const args of [
    ['far', 'far.example.com'],
    ['far', 'ssh://-oProxyCommand=true'],
    ['far', 'ssh://me:hunter2@far'],
    ['any', host.url],
    ['far', host.url, '--budget', '8'],
    ['far', host.url, '--runtime-class', 'gvisor'],
    ['far', 'kubernetes://context/namespace'],
  ]) {
    const { status, stderr } = await lanes.run(['host', 'add', ...args]);
    assert.equal(status, 2, `${args}: ${stderr}`);
    assert.doesNotMatch(stderr, /hunter2/);
  }
  assert.match((await lanes.run(['new', '--on', 'far'])).stderr, /no host called “far”.*lanes host list/);
  assert.deepEqual(await host.link.count(), { out: 0, back: 0 });
});

test('an unknown or changed host key is refused, whatever the configuration says', async () => {
  const unknown = host.writeConfig('unknown', { hostKey: null });
  await assertRefused(unknown, /host key is not known\. Run “ssh ssh:\/\/far” once/);
  assert.equal(readFileSync(`${unknown}.hosts`, 'utf8'), '');
  await assertRefused(host.writeConfig('changed', { hostKey: 'stranger' }), /host key has changed/);
});

test('bad credentials name the fix', () =>
  assertRefused(host.writeConfig('locked-out', { key: 'stranger' }), /refused your keys.*ssh-copy-id/));

test('a home that cannot be written to names the fix', async () => {
  host.setEnvironment({ XDG_CACHE_HOME: '/proc/nowhere' });
  await assertRefused(host.config, /could not set itself up \(mkdir: .*home folder that it can write to/);
});

test('a host without podman names the package', async () => {
  const folder = join(scratchFolder(), 'bin');
  mkdirSync(folder);
  for (const name of ['sh', 'uname', 'mkdir', 'mktemp', 'tar', 'mv', 'rm']) symlinkSync(`/bin/${name}`, join(folder, name));
  host.setEnvironment({ PATH: folder });
  await assertRefused(host.config, /On “far”: Podman is not installed\. Install the package “podman”/);
  host.setEnvironment({});
});

test('a host is added with half its memory as its budget, and never gets the agent', async () => {
  assert.match(await host.addTo(lanes, 'far'), /Containers run with/);
  const [{ budget_bytes: budget, ...rest }] = await lanes.json(['host', 'list']);
  assert.deepEqual(rest, { name: 'far', url: host.url, state: 'connected', problem: '', lanes: 0, tiers: ['container', 'microvm'] });
  assert.equal(budget, (await lanes.json(['budget']))[0].budget_bytes);

  const environment = readFileSync(join(host.folder, 'last-environment'), 'utf8');
  assert.match(environment, /^SSH_CONNECTION=/m);
  assert.doesNotMatch(environment, /^SSH_AUTH_SOCK=/m);
  assert.equal((await lanes.run(['host', 'add', 'far', host.url])).status, 2);
  assert.match((await lanes.run(['new', '--on', 'far', '--tier', 'vm'])).stderr, /only container and microVM lanes/);
});

test('an image is sent once, when it is missing', async () => {
  host.setEnvironment(there.env);
  const sender = new Instance(here.env);
  await sender.ok(['image', 'import', busyboxArchive(), 'tiny']);
  await host.addTo(sender, 'far');

  const sendings = () =>
    readdirSync(host.folder).filter((name) => name.startsWith('command.') && readFileSync(join(host.folder, name), 'utf8').includes(' receive '));
  const flags = ['--on', 'far', '--image', 'tiny'];
  for (const lane of await Promise.all([sender.newLane(flags), sender.newLane(flags)]))
    assert.match((await lane.shell('readlink /bin/ls')).stdout, /busybox/);
  assert.equal(sendings().length, 1);
  assert.equal(there.contents().containers.length, 2);
  assert.deepEqual(here.contents().containers, []);

  await sender.ok(['shutdown']);
  assert.deepEqual(there.contents().containers, []);
  host.setEnvironment({});
});

test('each host has its own budget, and --on any spills over', async () => {
  await lanes.ok(['budget', '300M']);
  await lanes.ok(['host', 'budget', 'far', '300M']);
  const flags = [...SHELL, '--memory', '200M', '--on', 'any'];
  const [first, second] = [await lanes.newLane(flags), await lanes.newLane(flags)];
  const third = await lanes.newLane([...flags, '--no-wait']);

  assert.deepEqual([(await first.show()).host, (await second.show()).host], [undefined, 'far']);
  assert.equal((await third.show()).phase, 'queued');
  assert.match((await lanes.run(['new', '--on', 'far', '--memory', '1G'])).stderr, /can never fit.*“far”/);
  assert.match((await lanes.run(['host', 'rm', 'far'])).stderr, /has lanes/);

  await lanes.ok(['host', 'budget', 'far', '4G']);
  await third.waitForPhase('running');
  assert.equal((await third.show()).host, 'far');
  await lanes.ok(['rm', first.name, second.name, third.name]);
  await lanes.ok(['budget', '4G']);
});

test('the gate stays here, and a broken link loses nothing and repeats nothing', async () => {
  const lane = await lanes.newLane(['--on', 'far', '--memory', '1G', ...site.map('count.test')]);
  const arrival = lane.finish('navigate', { url: 'https://count.test/' });
  await lanes.approve((await lanes.waitForApproval()).id, 'lane');
  assert.equal((await arrival).status, 0);

  // The last part passes the memory cap while nobody is connected.
  const command = lane.shell('echo once >>~/runs; sleep 5; head -c 3G /dev/zero | tail -n 1 >/dev/null; echo $? $(cat ~/runs)', { timeout: 300 });
  await waitFor('the command to begin', async () => (await lane.call('read_file', { path: 'runs' })).status === 0);
  await host.link.cut();
  const click = lane.finish('click', { x: 400, y: 400 });

  await waitForDisconnected(lane, true);
  assert.equal((await lane.show()).phase, 'running');
  assert.equal((await lanes.json(['host', 'list']))[0].state, 'disconnected');
  await host.link.mend();

  assert.equal((await command).stdout, '137 once\n');
  assert.ok((await click).image);
  await waitForDisconnected(lane, false);
  assert.match((await lane.act('read_screen')).text, /Thanks/);
  assert.equal(site.requests.filter(({ method }) => method === 'POST').length, 1);
  await waitFor('the host’s notice', async () => (await lane.show()).offered_bytes > 0);
  await lane.remove();
});

test('a browser lane’s compressed screen is the same picture as here', async () => {
  const flags = ['--kind', 'browser', '--size', '650x490', ...site.allow('count.test')];
  const pictures = [];
  for (const lane of await Promise.all([lanes.newLane(flags), lanes.newLane([...flags, '--on', 'far'])])) {
    await lane.act('navigate', { url: 'https://count.test/' });
    pictures.push((await lane.act('click', { x: 300, y: 300 })).image);
    await lane.remove();
  }
  assert.ok(pictures[0].equals(pictures[1]));
});

test('a lane outlives the program that watches it there and the daemon here, and parks and forks', async () => {
  const lane = await lanes.newLane(['--on', 'far', ...SHELL]);
  await lane.shell('echo kept >~/note');
  process.kill(host.residents().find((resident) => resident.tenant === tenant()).pid, 'SIGKILL');
  await waitFor('the lane to answer', async () => /kept/.test((await lane.call('read_file', { path: 'note' })).text));

  await lanes.stopDaemon('SIGKILL');
  assert.equal((await lane.shell('cat ~/note')).stdout, 'kept\n');

  await lanes.ok(['park', lane.name, '--files-only']);
  const fork = new Lane(lanes, await lanes.ok(['fork', lane.name]));
  assert.equal((await fork.show()).host, 'far');
  assert.equal((await fork.shell('cat ~/note')).stdout, 'kept\n');
  assert.equal((await lane.shell('cat ~/note')).stdout, 'kept\n');
  await lanes.ok(['rm', lane.name, fork.name]);
});

test('a lane that is removed while the link is down goes when it is back', async () => {
  const lane = await lanes.newLane(['--on', 'far', ...SHELL]);
  await host.link.cut();
  await lane.remove();
  assert.deepEqual(await lanes.json(['list']), []);
  assert.equal(lanesThere().length, 1);

  // Nor does a host that is away keep lanes from this computer.
  await (await lanes.newLane([...SHELL, '--on', 'any'])).remove();
  assert.match((await lanes.run(['new', '--on', 'far'])).stderr, /On “far”: There is no connection/);

  await host.link.mend();
  await waitFor('the lane to go', () => lanesThere().length === 0);
});

test('a rollback that is asked for while the link is down happens once it is back', async () => {
  const lane = await lanes.newLane(['--on', 'far', ...SHELL]);
  await lane.shell('echo before >~/note');
  await lanes.ok(['checkpoint', lane.name]);
  await lane.shell('echo after >~/note');
  await host.link.cut();
  await waitForDisconnected(lane, true);
  const rollback = lanes.start(['rollback', lane.name]);
  await lane.waitForPhase('starting');
  await host.link.mend();

  assert.equal((await rollback.done).status, 0);
  assert.equal((await lane.shell('cat ~/note')).stdout, 'before\n');
  await lane.remove();
});

test('what is left on a host that was forgotten goes when it is added again', async () => {
  const lane = await lanes.newLane(['--on', 'far', ...SHELL]);
  await host.link.cut();
  await lane.remove();
  await lanes.ok(['host', 'rm', 'far']);
  assert.equal(lanesThere().length, 1);

  await host.link.mend();
  await host.addTo(lanes, 'far');
  await waitFor('the lane to go', () => lanesThere().length === 0);
});

test('a host is forgotten, and a newer list of hosts is left alone', async () => {
  await lanes.ok(['host', 'rm', 'far']);
  assert.deepEqual(await lanes.json(['host', 'list']), []);
  assert.ok(!existsSync(join(lanes.stateFolder, 'hosts/far')));

  await lanes.ok(['shutdown']);
  const file = join(lanes.configFolder, 'hosts.json');
  writeFileSync(file, '{"version": 2}');
  assert.match((await lanes.run(['host', 'add', 'far', host.url])).stderr, /A newer Lanes/);
  assert.equal(readFileSync(file, 'utf8'), '{"version": 2}');
  await lanes.ok(['budget']);
});
