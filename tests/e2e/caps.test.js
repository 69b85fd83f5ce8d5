// A lane that takes too much memory, CPU or disk meets a limit of its own, and harms no other.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Instance, waitFor } from './harness/index.js';

const MB = 2 ** 20;
const KILLED = 128 + 9;
const lanes = new Instance();
await lanes.ok(['budget', '800M']);
const capped = await lanes.newLane(['--kind', 'shell', '--memory', '200M', '--cpus', '1', '--disk', '100M']);

/** Bounded, so that a broken cap fails the test and not the computer. */
const allocate = (megabytes, seconds) =>
  `exec python3 -c 'import time; a = [bytes([1]) * (1 << 20) for i in range(${megabytes})]; print("held", flush=True); time.sleep(${seconds})'`;
const waitForReason = (lane, pattern) => waitFor(`${pattern}`, async () => pattern.test((await lane.show()).reason ?? ''));

test('a lane that passes its memory cap says so, and offers more', async () => {
  assert.equal((await capped.shell(allocate(350, 999), { timeout: 150 })).exit_code, KILLED);
  await waitForReason(capped, /memory cap of 200\sMB/);
  assert.equal((await capped.show()).offered_bytes, 400 * MB);
});

test('it can be given more, as far as the budget goes', async () => {
  for (const [size, status, text] of [['100M', 2, /only be raised/], ['900M', 4, /budget of 900\sMB/], ['lots', 2, /lots/]]) {
    const refusal = await lanes.run(['memory', capped.name, size]);
    assert.equal(refusal.status, status);
    assert.match(refusal.stderr, text);
  }

  await lanes.ok(['memory', capped.name, '400M']);
  const { limit_bytes, reserved_bytes, offered_bytes } = await capped.show();
  assert.deepEqual([limit_bytes, reserved_bytes, offered_bytes], [400 * MB, 400 * MB, 0]);
  await capped.shell(`(${allocate(350, 999)}) >held 2>&1 & until grep -q held held; do sleep 0.1; done`);
});

test('when the budget runs out, the lane that outgrew its reservation pays, and not the largest', async () => {
  await lanes.ok(['budget', '800M']);
  const growing = await lanes.newLane(['--kind', 'shell']);
  const slowly = `exec python3 -c 'import time; a = [(bytes([1]) * (1 << 20), time.sleep(0.002)) for i in range(900)]; time.sleep(999)'`;
  assert.equal((await growing.shell(slowly, { timeout: 150 })).exit_code, KILLED);
  await waitForReason(growing, /reserved for it|budget ran out/);
  assert.equal((await capped.shell('pgrep -cx python3')).stdout, '1\n');

  // Lowering the budget takes nothing from a lane that has started, even past its reservation.
  await lanes.ok(['budget', '64M']);
  await growing.shell(`(${allocate(200, 999)}) >held 2>&1 &`);
  await waitFor('its use to be seen', async () => (await growing.show()).memory_bytes > 200 * MB);
  for (const lane of [capped, growing]) assert.equal((await lane.shell('pgrep -cx python3')).stdout, '1\n');
  await growing.remove();
});

test('a lane keeps to its share of the CPU', async () => {
  const burn = `python3 -c 'import os, time
began = time.monotonic()
for child in range(2):
  if os.fork() == 0:
    while time.process_time() < 3: pass
    os._exit(0)
os.wait(); os.wait(); print(time.monotonic() - began)'`;

  // Six seconds of work, of which it may have saved up, or still owe, up to two.
  const { stdout } = await capped.shell(burn, { timeout: 150 });
  assert.ok(Number(stdout) > 4, `${stdout} seconds`);
});

test('no file can be larger than the disk cap', async () => {
  assert.notEqual((await capped.shell('fallocate --length 1G big')).exit_code, 0);
  assert.ok(Number((await capped.shell('du -m big; rm big')).stdout.split('\t')[0]) <= 100);
});

test('a process that fills the disk is ended, even if it has deleted its files', async () => {
  const fill = `exec python3 -c 'import os, tempfile, time
files = [tempfile.TemporaryFile() for i in range(3)]
for f in files: os.posix_fallocate(f.fileno(), 0, 50 << 20)
while True: os.pwrite(f.fileno(), b"x", 0); time.sleep(0.1)'`;
  assert.equal((await capped.shell(fill, { timeout: 150 })).exit_code, KILLED);
  await waitForReason(capped, /disk cap of 100\sMB, so “python3” was ended/);
});

test('a lane that keeps writing past it is paused, and loses nothing', async () => {
  await capped.shell('mkdir -m 700 own; (for i in $(seq 200); do fallocate --length 5M own/$i; sleep 0.1; done) >/dev/null 2>&1 & echo $! >pid');
  await waitFor('the pause', async () => (await capped.show()).control === 'paused');
  assert.match((await capped.show()).reason, /kept writing past its disk cap/);

  // The writer can earn the lane another pause before it is ended.
  let stdout;
  const call = capped.shell('kill $(cat pid); du -sm own; rm -r own').then((result) => (stdout = result.stdout));
  await Promise.all([call, waitFor('the clean-up', async () => (await lanes.ok(['resume', capped.name]), stdout !== undefined))]);
  assert.ok(parseInt(stdout) > 100 && parseInt(stdout) < 1000, stdout);
});
