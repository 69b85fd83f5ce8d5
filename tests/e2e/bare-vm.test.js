// A guest without the kit, on the hardware of the Windows profile: VNC and a network card alone.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { Instance, LANES, onCleanUp, scratchFolder, startServer, waitFor } from './harness/index.js';

const disk = join(scratchFolder(), 'disk.raw');
execFileSync(fileURLToPath(new URL('bare-guest/make-disk', import.meta.url)), [disk]);

const lanes = new Instance();
const site = await startServer(() => 'ok');
const image = `${lanes.name}-bare`;
await lanes.ok(['image', 'import', disk, image, '--profile', 'windows']);
onCleanUp(() => {
  spawnSync(LANES, ['shutdown'], { env: lanes.env });
  spawnSync(LANES, ['image', 'rm', image], { env: lanes.env });
});

const machine = ['--tier', 'vm', '--image', image, '--memory', '512M', '--cpus', '1'];
const lane = await lanes.newLane([...machine, ...site.allow('guest.test'), ...site.map('other.test')]);
await site.waitForRequest('/ready');

let commands = 0;

/** Types a command at the guest's console. @param {string} command @returns {Promise<string>} its output */
async function typed(command) {
  const name = `output-${commands++}`;
  await lane.act('type', { text: `tell ${name} "$(${command})"\n`, screenshot: false, settle: false });
  return (await site.waitForRequest(`/${name}`)).query.get('text') ?? '';
}

async function checksOnlyDestinations() {
  return (await lane.show()).caveats.some((/** @type {string} */ caveat) => /only destinations/i.test(caveat));
}

test('the guest has UEFI, a TPM 2 and a SATA disk, and no virtio device', async () => {
  assert.equal(await typed('cd /sys; ls -d firmware/efi block/sda; cat class/tpm/tpm0/tpm_version_major'), 'block/sda\nfirmware/efi\n2');
  assert.equal(await typed('cat /sys/bus/pci/devices/*/vendor | grep -c 0x1af4'), '0');
});

test('the screen and the pointer work by VNC alone', async () => {
  assert.ok((await lane.act('screenshot')).image);
  await lane.act('click', { x: 100, y: 100, screenshot: false, settle: false });
  await site.waitForRequest('/pointer');
});

test('a tool that needs the kit says so', async () => {
  const { status, text } = await lane.call('shell', { command: 'true' });
  assert.equal(status, 4);
  assert.match(text, /needs the Lanes kit/);
});

test('there is no route, and no way to the host but the proxy', async () => {
  assert.equal(await typed('ip route | cut -d/ -f1'), '10.0.2.0');
  // To an unrestricted libslirp, 10.0.2.2 is the host's loopback.
  assert.equal(await typed(`http_proxy= curl -s http://10.0.2.2:${site.port}/direct; echo $?`), '7');
  assert.deepEqual(site.requestsFor('/direct'), []);
});

test('until the certificate is installed, only destinations are enforced', async () => {
  assert.ok(await checksOnlyDestinations());
  assert.match(await typed('curl -kv https://guest.test/ 2>&1 | grep issuer'), /Lanes test authority/);

  const output = typed('curl -ks https://other.test/denied');
  await lanes.deny((await lanes.waitForApproval()).id);
  assert.equal(await output, '');
  assert.deepEqual(site.requestsFor('/denied'), []);
});

test('once it is installed, each request is checked', async () => {
  await typed('curl -so /ca http://lanes.invalid/ca.crt; curl -s --cacert /ca https://lanes.invalid/');
  await waitFor('the caveat to go', async () => !(await checksOnlyDestinations()));

  const output = typed('curl -s --cacert /ca -X DELETE https://guest.test/item');
  const approval = await lanes.waitForApproval(({ url }) => url === 'https://guest.test/item');
  assert.deepEqual(site.requestsFor('/item'), []);
  await lanes.approve(approval.id);
  assert.equal(await output, 'ok');
});

test('it pauses and resumes', async () => {
  const state = () => execFileSync('virsh', ['-c', 'qemu:///session', 'list', '--state-paused', '--name'], { encoding: 'utf8' });
  await lanes.ok(['pause', lane.name]);
  assert.match(state(), new RegExp(lanes.name));
  await lanes.ok(['resume', lane.name]);
  assert.equal(await typed('echo awake'), 'awake');
});

test('it parks and wakes with its memory, its TPM and its network', async () => {
  await typed('echo kept >/note');
  await lanes.ok(['park', lane.name]);
  assert.ok(!lanes.processes().some(({ name }) => name === 'lanes-net'));
  assert.equal(await typed('cat /note; wc -c </sys/class/tpm/tpm0/pcr-sha256/0'), 'kept\n65');
});

test('when libvirt saves it, as at a logout, it goes on with its network', async () => {
  lanes.saveDomain();
  await waitFor('it to wake', async () => (await lane.log()).some(({ summary }) => /Libvirt saved the VM/.test(summary)));
  assert.equal(await typed('cat /note'), 'kept');
});

test('a panic ends the lane with a reason', async () => {
  await lane.call('type', { text: 'echo c >/proc/sysrq-trigger\n', screenshot: false, settle: false });
  await lane.waitForPhase('failed');
  assert.match((await lane.show()).reason, /crashed/);
});
