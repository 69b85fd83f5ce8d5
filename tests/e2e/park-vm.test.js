// A VM lane on disk: across daemons, a logout and a sleep, and when its save no longer restores.
import assert from 'node:assert/strict';
import { readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { Mishaps } from '../endurance/mishaps.js';
import { Instance, PATIENCE, waitFor } from './harness/index.js';

const DAY = 86400;

const mishaps = new Mishaps();
const lanes = new Instance(mishaps.env);
const lane = await lanes.newLane(['--tier', 'microvm', '--kind', 'shell', '--memory', '256M'], { timeout: 5 * PATIENCE });
const sh = async (command) => (await lane.shell(command, { timeout: 600 })).stdout.trim();
const bootId = () => sh('cat /proc/sys/kernel/random/boot_id');
const firstBoot = await bootId();

test('a killed daemon’s VM runs on, and its clock follows a jump of the host’s', async () => {
  await lanes.stopDaemon();
  assert.equal((await lane.show()).phase, 'running');
  assert.equal(await bootId(), firstBoot);

  mishaps.setClock(DAY);
  await waitFor('the guest’s clock', async () => Number(await sh('date +%s')) > Date.now() / 1000 + DAY / 2);
  mishaps.setClock(0);
});

test('when libvirt saves it, as at a logout, it goes on with its programs', async () => {
  lanes.saveDomain();
  assert.equal(await bootId(), firstBoot);
  assert.ok((await lane.log()).some(({ summary }) => /Libvirt saved the VM/.test(summary)));
});

test('at logout it is parked, has no process, and wakes as it was', async () => {
  await lanes.stopDaemon('SIGTERM');
  assert.deepEqual(lanes.laneProcesses(/./), []);
  const { phase, parking, reserved_bytes } = await lane.show();
  assert.deepEqual([phase, parking, reserved_bytes], ['parked', 'saved', 0]);
  assert.equal(await bootId(), firstBoot);
});

test('a save that does not restore is kept, and a cold boot is offered', async () => {
  await sh('echo kept > note');
  await lanes.ok(['park', lane.name]);
  const tier = join(lanes.stateFolder, 'tiers/microvm');
  const memory = join(tier, readdirSync(tier)[0], 'memory');
  writeFileSync(`${memory}.new`, 'Not a save.');
  renameSync(`${memory}.new`, memory);

  const { status, text } = await lane.finish('shell', { command: 'true' });
  assert.deepEqual([status, /still parked.*lanes resume --cold/.test(text)], [1, true], text);
  const { phase, offers_cold_boot } = await lane.show();
  assert.deepEqual([phase, offers_cold_boot, readdirSync(join(memory, '..')).includes('memory')], ['parked', true, true]);

  await lanes.ok(['resume', '--cold', lane.name], { timeout: 5 * PATIENCE });
  assert.equal(await sh('cat note'), 'kept');
  assert.notEqual(await bootId(), firstBoot);
});

test('when libvirt saves it and the daemon ends, as at a shutdown, its files are kept', async () => {
  await sh('echo later > note; sync');
  lanes.saveDomain();
  // Long enough for the daemon to see a stopped domain.
  await sleep(3000);
  await lanes.stopDaemon('SIGTERM');
  assert.equal((await lane.show()).phase, 'parked');
  assert.equal(await sh('cat note'), 'later');
});
