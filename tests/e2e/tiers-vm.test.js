// The same tools and the same gate on every tier, one lane at a time.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { release } from 'node:os';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { Instance, LANES, Lane, page, scratchFolder, startServer } from './harness/index.js';

/** @typedef {Awaited<ReturnType<typeof startServer>>} Site */

const MB = 1024 * 1024;
const TEXT = 'a<b>|"Ñandú" 東京';
const FILL = 'position: fixed; inset: 0; width: 100%; height: 100%';
const FORM = page(`<form action="/typed"><input name="text" style="${FILL}" onclick="fetch('/clicked')"></form>
  <script>requestAnimationFrame(() => requestAnimationFrame(() => fetch('/shown')))</script>`);

const DRAW = page(`<script>fetch('/drawn?' + new URLSearchParams({
  math: Math.random(), crypto: crypto.getRandomValues(new Uint32Array(4)) }))</script>`);

const lanes = new Instance().shareSnapshot();
const bootIds = new Set([readFileSync('/proc/sys/kernel/random/boot_id', 'utf8')]);

/** @param {string} tier @returns {string} the folder of its one lane */
function laneFolder(tier) {
  const parent = join(lanes.stateFolder, 'tiers', tier);
  return join(parent, readdirSync(parent)[0]);
}

/** @param {string} folder @returns {string} the disk that the lane's overlay rests on */
function baseOf(folder) {
  const info = execFileSync('qemu-img', ['info', '--force-share', '--output=json', join(folder, 'disk.qcow2')]);
  return JSON.parse(info.toString())['backing-filename'];
}

/** @param {string} path */
function checksum(path) {
  return execFileSync(fileURLToPath(new URL('harness/sparse-checksum', import.meta.url)), [path], { encoding: 'utf8' });
}

/** @param {Lane} lane @param {string} command */
const shell = (lane, command) => lane.shell(command, { timeout: 600 });

/**
 * @param {import('node:test').TestContext} t @param {Lane} lane
 * @param {Site} site @param {number[]} size
 */
async function useTools(t, lane, site, size) {
  await t.test('navigate, click, type and key', async () => {
    // Not HTTPS: on a busy host, an emulated Chromium that is still starting misses its own time limit for TLS.
    await lane.act('navigate', { url: 'http://form.test/', screenshot: false });
    await site.waitForRequest('/shown');
    await lane.act('click', { x: 400, y: 400, screenshot: false });
    await site.waitForRequest('/clicked');
    await lane.act('type', { text: TEXT, screenshot: false });
    await lane.act('key', { keys: 'Enter', screenshot: false, settle: false });
    assert.equal((await site.waitForRequest('/typed')).query.get('text'), TEXT);
  });

  await t.test('the screenshot has the size that was asked for', async () => {
    const { image } = await lane.act('screenshot', { format: 'png' });
    assert.deepEqual([image.readUInt32BE(16), image.readUInt32BE(20)], size);
  });

  await t.test('the gate holds a request until the person answers', async () => {
    const denied = shell(lane, 'curl -s https://other.test/denied || true');
    await lanes.deny((await lanes.waitForApproval()).id);
    await denied;

    const allowed = shell(lane, 'curl -s https://third.test/allowed');
    const approval = await lanes.waitForApproval();
    assert.deepEqual(site.requestsFor('/allowed'), []);
    await lanes.approve(approval.id);
    assert.equal((await allowed).stdout, FORM);
    assert.deepEqual(site.requestsFor('/denied'), []);
  });

  await t.test('a call waits through a pause', async () => {
    await lanes.ok(['pause', lane.name]);
    const call = shell(lane, 'echo resumed');
    await lanes.ok(['resume', lane.name]);
    assert.equal((await call).stdout, 'resumed\n');
    assert.ok((await lane.show()).memory_bytes > 50 * MB);
  });
}

/** In the form that is open. @param {Lane} lane */
async function beginTyping(lane) {
  await lane.act('click', { x: 400, y: 400, screenshot: false });
  await lane.act('type', { text: 'half ', screenshot: false });
}

/** @param {Lane} lane @param {Site} site */
async function finishTyping(lane, site) {
  site.requests.length = 0;
  await lane.act('type', { text: 'typed\n', screenshot: false });
  assert.equal((await site.waitForRequest('/typed')).query.get('text'), 'half typed');
}

/** @param {import('node:test').TestContext} t @param {Lane} lane @param {string} id @param {Site} site */
async function park(t, lane, id, site) {
  await t.test('parked, it has no process, and it wakes with its half-typed form and the right time', async () => {
    const processes = () => spawnSync('pgrep', ['-c', '-f', id], { encoding: 'utf8' }).stdout.trim();
    await beginTyping(lane);
    assert.notEqual(processes(), '0');
    await lanes.ok(['park', lane.name]);
    assert.equal(processes(), '0');

    await finishTyping(lane, site);
    const before = Date.now() / 1000;
    const time = Number((await shell(lane, 'date +%s.%N')).stdout);
    assert.ok(time > before - 2 && time < Date.now() / 1000 + 2, `${time} after ${before}`);
  });
}

/** @param {Lane} lane @param {Site} site @returns {Promise<string[]>} four things that must be its own */
async function draw(lane, site) {
  site.requests.length = 0;
  await lane.act('navigate', { url: 'http://form.test/draw', screenshot: false, settle: false });
  const { query } = await site.waitForRequest('/drawn');
  const { stdout } = await shell(lane, 'uname -n; od -A n -N 16 -t x8 /dev/urandom');
  return [query.get('math'), query.get('crypto'), ...stdout.trim().split('\n')];
}

/** @param {import('node:test').TestContext} t @param {Lane} lane @param {string[]} flags @param {Site} site */
async function clone(t, lane, flags, site) {
  /** @param {string} what @param {() => Promise<Lane[]>} start @param {(twin: Lane) => unknown} [first] */
  const differ = (what, start, first) =>
    t.test(what, async () => {
      const drawn = [];
      for (const twin of await start()) {
        await first?.(twin);
        drawn.push(...(await draw(twin, site)));
        await twin.remove();
      }
      t.diagnostic(drawn.join(' '));
      assert.equal(new Set(drawn).size, 8);
    });

  await differ('two clones of one snapshot have their own random bytes and names', () =>
    Promise.all([lanes.newLane(flags), lanes.newLane(flags)]));

  await beginTyping(lane);
  await differ(
    'so have two forks, in the site that their original had open, and each has its half-typed form',
    async () => (await lanes.ok(['fork', lane.name, '--count', '2'])).split('\n').map((name) => new Lane(lanes, name)),
    (twin) => finishTyping(twin, site),
  );
}

await lanes.ok(['budget', '6G']);

for (const tier of ['container', 'microvm', 'vm'])
  test(tier, async (t) => {
    const site = await startServer(({ path }) => (path === '/draw' ? DRAW : FORM));
    const sites = [...site.allow('form.test'), ...site.map('other.test', 'third.test')];
    const began = performance.now();
    const size = tier === 'microvm' ? [1280, 800] : [1024, 640];
    const flags = ['--tier', tier, '--size', size.join('x'), ...sites];
    const lane = await lanes.newLane(flags, { timeout: 900_000 });
    t.after(() => lane.remove());
    const seconds = ((performance.now() - began) / 1000).toFixed(1);
    t.diagnostic(`ran after ${seconds} s, in ${Math.round((await lane.show()).memory_bytes / MB)} MB`);
    if (tier === 'container') return useTools(t, lane, site, size);

    const base = baseOf(laneFolder(tier));
    const before = checksum(base);
    await useTools(t, lane, site, size);

    await t.test('it has a kernel of its own', async () => {
      const bootId = (await shell(lane, 'cat /proc/sys/kernel/random/boot_id')).stdout;
      assert.match(bootId, /^[0-9a-f-]{36}\n$/);
      assert.ok(!bootIds.has(bootId));
      bootIds.add(bootId);
      t.diagnostic(`${(await shell(lane, 'uname -r')).stdout.trim()} on ${release()}`);
    });

    await t.test('what it writes does not reach its base', async () => {
      assert.equal((await shell(lane, 'head -c 8M /dev/urandom >~/written && sync')).exit_code, 0);
      assert.equal(checksum(base), before);
    });

    await park(t, lane, basename(laneFolder(tier)), site);
    if (tier === 'microvm') await clone(t, lane, flags, site);
  });

test('a full disk is one clear error, and leaves nothing', () => {
  const state = scratchFolder();
  const { env } = new Instance({ XDG_STATE_HOME: state });
  const script = `mount -t tmpfs -o size=16m small "$1" || exit
    "$0" new --tier microvm 2>&1; echo "status $?"
    "$0" list --json; find "$1" -path '*/tiers/*'; "$0" shutdown >/dev/null 2>&1`;
  const output = execFileSync('unshare', ['--map-current-user', '--keep-caps', '--mount', 'sh', '-c', script, LANES, state], { env, encoding: 'utf8' });
  assert.match(output, /^lanes: The disk is full: .* Free some space\.\nstatus 4\n$/);
});
