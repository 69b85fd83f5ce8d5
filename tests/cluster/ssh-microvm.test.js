// MicroVMs on an SSH host. This needs no cluster, only more time than CI has.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { passContract } from '../e2e/harness/contract.js';
import { Instance, Store, busyboxArchive } from '../e2e/harness/index.js';
import { SshHost } from '../e2e/harness/ssh-host.js';

const there = new Store();
const host = await SshHost.start();
const lanes = new Instance();

test('microVMs on an SSH host keep the backends’ contract', (t) =>
  passContract(t, 'test-contract', 'microvm', host.url, { 'ssh-config': host.config }));

test('a host with no image of its own is sent one, and a kernel', async (t) => {
  host.setEnvironment(there.env);
  await lanes.ok(['image', 'import', busyboxArchive(), lanes.name]);
  t.after(() => lanes.ok(['image', 'rm', lanes.name]));
  await host.addTo(lanes, 'far');

  const lane = await lanes.newLane(['--on', 'far', '--tier', 'microvm', '--image', lanes.name, '--memory', '256M'], { timeout: 900_000 });
  await lane.shell('sleep 9999 & echo $! >~/pid', { background: true });
  await lanes.ok(['park', lane.name]);
  assert.match((await lane.shell('kill -0 $(cat ~/pid) && readlink /bin/ls')).stdout, /busybox/);
  assert.equal(there.contents().images.length, 1);
  await lane.remove();
});
