// Images that need the default one or a VM. They are made in the user's store, under names of this
// file's own.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { Instance, LANES, Lane, busyboxArchive, ociLayout, onCleanUp, page, startServer } from './harness/index.js';
import { scratchFolder, waitFor } from './harness/index.js';

const lanes = new Instance();
const site = await startServer(({ path }) =>
  page(path === '/login' ? '<script>document.cookie = "user=ada; max-age=3600"</script>' : 'Hello'),
);

/** @param {string} purpose @returns {string} the name of an image that ends with this file */
function temporaryName(purpose) {
  const name = `${lanes.name}-${purpose}`;
  onCleanUp(() => {
    spawnSync(LANES, ['rm', '--all'], { env: lanes.env });
    spawnSync(LANES, ['image', 'rm', name], { env: lanes.env });
  });
  return name;
}

test('a saved lane keeps a login that was made a moment ago', async () => {
  const image = temporaryName('login');
  const first = await lanes.newLane(site.allow('shop.test'));
  await first.act('navigate', { url: 'https://shop.test/login', screenshot: false });
  await lanes.ok(['image', 'save', first.name, image]);
  await first.remove();

  const second = await lanes.newLane(['--image', image, ...site.allow('shop.test')]);
  await second.act('navigate', { url: 'https://shop.test/account', screenshot: false });
  assert.equal((await site.waitForRequest('/account')).headers.cookie, 'user=ada');
  await second.remove();
});

test('an imported image runs in a microVM, and what is saved there runs in a container', async () => {
  const [imported, saved] = [temporaryName('imported'), temporaryName('saved')];
  await lanes.ok(['image', 'import', ociLayout(busyboxArchive(), { config: { Env: ['MARK=oci'] } }), imported]);

  const microvm = await lanes.newLane(['--tier', 'microvm', '--image', imported]);
  assert.equal((await microvm.shell('echo $MARK $(id -u) | tee ~/note')).stdout, 'oci 1000\n');
  assert.match((await lanes.run(['image', 'rm', imported])).stderr, /is in use/);
  await lanes.ok(['image', 'save', microvm.name, saved]);
  await microvm.remove();
  await lanes.ok(['image', 'rm', imported]);

  const container = await lanes.newLane(['--image', saved]);
  assert.equal((await container.shell('cat ~/note')).stdout, 'oci 1000\n');
});

/** @returns {string} an ISO of installer.s */
function makeInstaller() {
  const cwd = scratchFolder();
  execFileSync('as', ['--32', '-o', 'boot.o', fileURLToPath(new URL('installer.s', import.meta.url))], { cwd });
  execFileSync('objcopy', ['-O', 'binary', '-j', '.text', 'boot.o', 'boot'], { cwd });
  execFileSync('xorriso', ['-as', 'mkisofs', '-quiet', '-b', 'boot', '-no-emul-boot', '-o', 'setup.iso', 'boot'], { cwd, stdio: 'pipe' });
  return join(cwd, 'setup.iso');
}

/** @param {import('./harness/index.js').Lane} lane @param {number} channel 0 for red, 1 green, 2 blue */
function waitForColour(lane, channel) {
  return waitFor(`the screen to fill with colour ${channel}`, async () => {
    const { image } = await lane.call('screenshot');
    const mean = image && execFileSync('convert', ['-', '-scale', '1x1!', '-depth', '8', 'rgb:-'], { input: image });
    return mean?.every((value, index) => value > 128 === (index === channel));
  });
}

test('a system installed from an ISO becomes the image, and so does that disk as qcow2', async () => {
  const [RED, GREEN, BLUE] = [0, 1, 2];
  const [image, copy] = [temporaryName('system'), temporaryName('copy')];
  const machine = ['--tier', 'vm', '--memory', '256M', '--cpus', '1'];
  const [installer] = await lanes.json(['image', 'import', makeInstaller(), image, '--profile', 'linux', '--disk', '16M']);
  assert.ok(installer.is_installer);

  const setup = await lanes.newLane([...machine, '--image', image]);
  await waitForColour(setup, BLUE);
  await setup.act('type', { text: 'y', screenshot: false });
  await waitForColour(setup, RED);

  // Only its memory has the red screen. Without the kit, a fork must say what it shares.
  const fork = new Lane(lanes, await lanes.ok(['fork', setup.name]));
  await waitForColour(fork, RED);
  assert.match(JSON.stringify(await fork.log()), /cannot reseed/);
  await fork.remove();

  const [installed] = await lanes.json(['image', 'save', setup.name, image]);
  assert.equal(installed.is_installer, false);
  assert.equal((await setup.show()).control, 'agent');
  await setup.remove();

  const qcow2 = join(scratchFolder(), 'system.qcow2');
  const disk = join(process.env.XDG_DATA_HOME ?? join(homedir(), '.local/share'), 'lanes/images', installed.id, 'disk.raw');
  execFileSync('qemu-img', ['convert', '-f', 'raw', '-O', 'qcow2', disk, qcow2]);
  assert.equal((await lanes.json(['image', 'import', qcow2, copy]))[0].profile, 'linux');

  for (const name of [image, copy]) {
    const lane = await lanes.newLane([...machine, '--image', name]);
    await waitForColour(lane, GREEN);
    await lane.remove();
  }
});
