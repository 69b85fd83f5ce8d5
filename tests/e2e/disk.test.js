// `lanes disk`, in a store of its own with BusyBox for a base.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Instance, Store, busyboxArchive } from './harness/index.js';

const MB = 2 ** 20;
const store = new Store();
const lanes = new Instance(store.env);
const busybox = busyboxArchive();
await lanes.ok(['image', 'import', busybox, 'base']);
const lane = await lanes.newLane(['--name', 'work', '--image', 'base']);
const base = join(store.catalogue, JSON.parse(readFileSync(join(store.catalogue, 'base.json'), 'utf8')).id);

/** @returns {Promise<Record<string, number>>} bytes by type and name */
const uses = async () => Object.fromEntries((await lanes.json(['disk'])).map(({ type, name, bytes }) => [[type, name].join(' ').trim(), bytes]));
const clean = async () => (await lanes.json(['disk', '--clean']))[0].freed_bytes;

test('it shows what images, lanes, saves and the history use', async () => {
  const before = await uses();
  assert.deepEqual(Object.keys(before), ['image base', 'lane work', 'history']);

  await lane.shell('mkdir -m 700 own; head -c 8000000 /dev/urandom >own/file');
  await lanes.ok(['checkpoint', 'work']);
  const after = await uses();
  assert.ok(Math.abs(after['lane work'] - before['lane work'] - 8e6) < MB / 2, JSON.stringify(after));
  assert.ok(after['save work'] > 8e6);
  assert.match(await lanes.ok(['disk']), /^save +work +\d.*\n(.*\n)*Total +\d/m);
});

test('a clean-up removes snapshots, and keeps a base without a name while a lane needs it', async () => {
  await lanes.ok(['image', 'import', busybox, 'base']);
  mkdirSync(join(base, 'snapshots/old'), { recursive: true });
  writeFileSync(join(base, 'snapshots/old/memory'), Buffer.alloc(2 * MB, 1));
  assert.ok((await uses()).snapshot >= 2 * MB);
  assert.ok((await clean()) >= 2 * MB);
  assert.ok(!existsSync(join(base, 'snapshots/old')));

  await lanes.ok(['park', '--files-only', 'work']);
  assert.equal(await clean(), 0);
  assert.deepEqual(Object.keys(await uses()).sort(), ['history', 'image', 'image base', 'parked work', 'save work']);
  assert.equal((await lane.shell('wc -c <own/file')).stdout, '8000000\n');
});

test('it removes that base once nothing does', async () => {
  await lane.remove();
  const { unused } = await uses();
  assert.ok(unused > MB / 2);
  assert.ok(Math.abs((await clean()) - unused) < MB / 16);
  assert.ok(!existsSync(base));
  assert.deepEqual(Object.keys(await uses()), ['image base', 'history']);
});
