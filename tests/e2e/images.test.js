// `lanes image`, in a store of its own with BusyBox for a base.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Instance, LANES, Process, Store, busyboxArchive, freePort, ociLayout } from './harness/index.js';
import { scratchFolder, signalEach, waitFor } from './harness/index.js';

const folder = scratchFolder();
const store = new Store();
const lanes = new Instance(store.env);
const busybox = busyboxArchive();
await lanes.ok(['image', 'import', busybox]);

/** @param {string} name @param {string | object} contents @returns {string} its path */
function write(name, contents) {
  writeFileSync(join(folder, name), typeof contents === 'string' ? contents : JSON.stringify(contents));
  return join(folder, name);
}

/** @param {string} name */
async function describe(name) {
  return (await lanes.json(['image', 'list'])).find((image) => image.name === name);
}

/** @param {string} image @param {string} command @returns {Promise<string>} its output in a new lane */
async function runIn(image, command) {
  const lane = await lanes.newLane(['--image', image]);
  const { stdout, stderr } = await lane.shell(command);
  await lane.remove();
  return stdout + stderr;
}

/** @param {import('./harness/process.js').Exit} exit @param {number} status @param {RegExp} message */
function assertRefused(exit, status, message) {
  assert.match(exit.stderr, message);
  assert.equal(exit.status, status);
  assert.equal(exit.stderr.match(/^lanes: /gm)?.length, 1, exit.stderr);
}

/** @param {string} program @returns {string} a PATH that has all of the system's programs but one */
function pathWithout(program) {
  const bin = scratchFolder();
  for (const name of readdirSync('/usr/bin')) if (name !== program) symlinkSync(join('/usr/bin', name), join(bin, name));
  return bin;
}

/** Starts a build that never ends. Its process is known by an odd number of seconds. */
async function startEndlessBuild() {
  const seconds = String(1e8 + process.pid);
  const build = lanes.start(['image', 'build', 'endless', '--from', 'busybox', '--run', `sleep ${seconds}`]);
  const isRunning = () => execFileSync('ps', ['-eo', 'args'], { encoding: 'utf8' }).split('\n').includes(`sleep ${seconds}`);
  await waitFor('the set-up command', isRunning);
  await build.waitForOutput(/Running set-up command 1…/);
  return { build, isRunning };
}

test('an image without an X server gives a shell lane, and cannot be removed under it', async () => {
  assert.equal((await describe('busybox')).has_display, false);
  const lane = await lanes.newLane(['--image', 'busybox']);
  assert.equal((await lane.show()).kind, 'shell');

  assertRefused(await lanes.run(['image', 'rm', 'busybox']), 1, /is in use/);
  assert.equal((await lane.shell('id -u')).stdout, '1000\n');
  await lane.remove();
});

test('a recipe adds files, variables and commands, and leaves no setuid program', async () => {
  const before = store.contents();
  const awkward = `it's "$HOME" \\ a=b`;
  write('note.txt', 'Größe\n');
  const recipe = write('My Tools.json', {
    version: 1,
    from: 'busybox',
    files: { '/opt/a b/note': 'note.txt' },
    environment: { AWKWARD: awkward },
    setup: ['printf "%s\\n" "$AWKWARD" >/seen', 'touch /sly; chmod 6755 /sly'],
  });
  const build = ['image', 'build', recipe, '--run', 'echo added >/home/agent/more'];
  const [first] = await lanes.json(build);
  assert.equal(
    await runIn('My-Tools', 'cat /opt/a\\ b/note /seen ~/more; printf "%s\\n" "$AWKWARD"; stat -c %a:%u /sly ~/more'),
    `Größe\n${awkward}\nadded\n${awkward}\n755:0\n644:1000\n`,
  );

  assert.equal((await lanes.json([...build, '--if-needed']))[0].id, first.id);
  write('note.txt', 'changed\n');
  assert.notEqual((await lanes.json([...build, '--if-needed']))[0].id, first.id);

  await lanes.ok(['image', 'rm', 'My-Tools']);
  assert.deepEqual(store.contents(), before);
});

test('a failed build shows the cause and keeps the image that had the name', async () => {
  const before = store.contents();
  const build = ['image', 'build', 'busybox', '--from', 'busybox'];
  assertRefused(await lanes.run([...build, '--run', 'true', '--run', 'echo no luck; false']), 1, /command 2 failed\.\s+no luck/);
  assertRefused(await lanes.run([...build, '--run', 'touch /mnt/planted']), 1, /Read-only file system/);
  assertRefused(await lanes.run([...build, '--package', 'jq']), 1, /has no apt-get/);
  assertRefused(await lanes.run(['image', 'build', 'dekstop']), 2, /no recipe “dekstop”.*desktop/);
  assertRefused(await lanes.run(['image', 'build', 'absent.json']), 2, /absent.json does not exist/);
  assert.deepEqual(store.contents(), before);
});

test('a second build of one name is refused, and an interrupted one leaves nothing', async () => {
  const before = store.contents();
  const { build, isRunning } = await startEndlessBuild();
  const other = new Instance(store.env);
  assertRefused(await other.run(['image', 'build', 'endless', '--from', 'busybox']), 1, /being made already/);
  assert.ok(isRunning());

  build.kill('SIGINT');
  assert.notEqual((await build.done).status, 0);
  assert.ok(!isRunning());
  assert.deepEqual(store.contents(), before);
});

test('a build ends with its command or its daemon, and is cleared away', async () => {
  const before = store.contents();
  for (const victim of ['command', 'daemon']) {
    const { build, isRunning } = await startEndlessBuild();
    process.kill(victim === 'command' ? build.child.pid : lanes.daemonPid(), 'SIGKILL');
    await waitFor(`the build to end with its ${victim}`, () => !isRunning());
    assert.equal(await describe('endless'), undefined);
    await waitFor('the sweep', () => readdirSync(store.catalogue, { recursive: true }).length === before.files.length);
    assert.deepEqual(store.contents(), before);
  }
});

test('layouts and archives of other tools are imported under one name only', async () => {
  const before = store.contents();
  const layout = ociLayout(busybox, { config: { Env: ['PATH=/bin', 'MARK=oci'], Entrypoint: ['/absent'], User: 'nobody' } });
  await lanes.ok(['image', 'import', layout, 'layout']);
  assert.equal(await runIn('layout', 'echo $MARK'), 'oci\n');

  const reference = `localhost/lanes:${(await describe('layout')).id}`;
  store.podman(['push', '--quiet', reference, `docker-archive:${folder}/docker.tar:example.test/tools:1`]);
  execFileSync('tar', ['-czf', join(folder, 'Odd:Name,1.tar.gz'), '-C', layout, '.']);
  await lanes.ok(['image', 'import', join(folder, 'docker.tar')]);
  await lanes.ok(['image', 'import', join(folder, 'Odd:Name,1.tar.gz'), '--name', 'packed']);

  await lanes.ok(['image', 'rm', 'layout', 'docker', 'packed']);
  assert.deepEqual(store.contents(), before);
});

test('what is not a whole image is refused, and leaves nothing', async () => {
  const before = store.contents();
  const qcow2 = (/** @type {string[]} */ ...args) => execFileSync('qemu-img', ['create', '-qf', 'qcow2', ...args], { cwd: folder });
  writeFileSync(join(folder, 'cut.tar'), readFileSync(busybox).subarray(0, 100_000));
  qcow2('-F', 'raw', '-b', write('private', 'x'.repeat(512)), 'backed.qcow2');
  qcow2('scrambled.qcow2', '16M');
  execFileSync('qemu-io', ['-c', 'write 0 64k', 'scrambled.qcow2'], { cwd: folder });
  writeFileSync(join(folder, 'scrambled.qcow2'), readFileSync(join(folder, 'scrambled.qcow2')).fill(0, 0x20000, 0x30000));

  for (const [source, message] of /** @type {[string, RegExp][]} */ ([
    ['cut.tar', /not a whole tar archive/],
    ['backed.qcow2', /names a backing file/],
    ['scrambled.qcow2', /It is corrupt/],
    ['mistyped.qcow2', /No such file/],
    [ociLayout(busybox, { architecture: 's390x' }), /is for linux\/s390x/],
  ]))
    assertRefused(await lanes.run(['image', 'import', source, 'bad'], { cwd: folder }), 2, message);
  assert.deepEqual(store.contents(), before);
});

test('a saved lane keeps its home as it is, comes with a warning, and is never built on', async () => {
  await lanes.ok(['image', 'build', 'furnished', '--from', 'busybox', '--run', 'echo old >/home/agent/token']);
  const lane = await lanes.newLane(['--image', 'furnished']);
  await lane.shell('cd; rm token; echo 東京 >kept; ln -s /bin/sh link; mkdir -m 700 .keys');

  assertRefused(await lanes.run(['image', 'save', lane.name, 'desktop']), 2, /every new lane/);
  const saved = await lanes.run(['image', 'save', lane.name, 'mine']);
  assert.equal(saved.status, 0, saved.stderr);
  assert.match(saved.stderr, /logins/);
  await lane.remove();

  assert.equal(
    await runIn('mine', 'cd; cat kept; readlink link; stat -c %a:%u .keys; test -e token || echo gone'),
    '東京\n/bin/sh\n700:1000\ngone\n',
  );
  assertRefused(await lanes.run(['image', 'build', 'more', '--from', 'mine']), 3, /only behind the gate/);
});

test('without mmdebstrap the base is pulled', async () => {
  const address = `127.0.0.1:${await freePort()}`;
  const settings = { version: '0.1', storage: { filesystem: { rootdirectory: scratchFolder() } }, http: { addr: address } };
  const registry = new Process('docker-registry', ['serve', write('registry.yml', settings)]);
  await registry.waitForOutput(/listening on/);
  const base = `localhost/lanes:${(await describe('busybox')).id}`;
  store.podman(['push', '--quiet', '--tls-verify=false', base, `docker://${address}/debian:bookworm-slim`]);

  const puller = new Instance({
    ...store.env,
    PATH: pathWithout('mmdebstrap'),
    LANES_DEBIAN_IMAGE: `${address}/debian`,
    CONTAINERS_REGISTRIES_CONF: write('registries.conf', `[[registry]]\nlocation = "${address}"\ninsecure = true\n`),
  });
  const before = store.contents();
  await puller.ok(['image', 'build', write('pulled.json', { version: 1, setup: 'echo yes >/built' })]);
  assert.equal(await runIn('pulled', 'cat /built'), 'yes\n');
  await puller.ok(['image', 'rm', 'pulled']);

  const unknown = write('unknown.json', { version: 1, debian: 'sid' });
  assertRefused(await puller.run(['image', 'build', unknown]), 1, /Could not pull .*mmdebstrap/);
  assert.deepEqual(store.contents(), before);
});

test('without podman a build says what to install', async () => {
  const before = store.contents();
  const bare = new Instance({ ...store.env, PATH: pathWithout('podman') });
  assertRefused(await bare.run(['image', 'build']), 4, /Install the package “podman”/);
  assert.deepEqual(store.contents(), before);
});

/**
 * Runs `lanes ARGS` as a user who has no subuids, and whose home is a 4 MB disk.
 * @param {string[]} args @returns what it printed, then the files in the catalogue
 */
function runAsStranger(args) {
  const home = join(scratchFolder(), 'home');
  mkdirSync(home);
  const uid = 2_000_000 + process.pid;
  const session = `"$@"; status=$?; "$1" shutdown; ls -A ~/.local/share/lanes/images; rm -r /tmp/lanes-${uid}; exit $status`;
  const script = `mount -t tmpfs -o size=4m none "$HOME" && exec unshare --map-user=${uid} --map-group=${uid} sh -c "$@"`;
  const env = { PATH: process.env.PATH, LANG: 'C.UTF-8', HOME: home };
  return new Process('unshare', ['--map-root-user', '--mount', 'sh', '-c', script, 'sh', session, 'sh', LANES, ...args], { env }).done;
}

test('without subuids a build says how to get them', async () => {
  const exit = await runAsStranger(['image', 'build']);
  assertRefused(exit, 4, /usermod --add-subuids/);
  assert.equal(exit.stdout, 'names.lock\n');
});

test('a full disk is named as the cause, and the half-made image goes', async () => {
  const disk = Buffer.alloc(8 << 20, 'data').fill(0, 0, 510);
  disk.writeUInt16BE(0x55aa, 510);
  writeFileSync(join(folder, 'large.raw'), disk);

  const exit = await runAsStranger(['image', 'import', join(folder, 'large.raw')]);
  assertRefused(exit, 1, /The disk that holds .* is full/);
  assert.equal(exit.stdout, 'names.lock\n');
});

test('podman is mended after all of a user’s processes were killed', async () => {
  const lane = await lanes.newLane(['--image', 'busybox']);
  const own = store.podman(['ps', '--quiet']).flatMap((id) => store.podman(['inspect', '--format={{.State.ConmonPid}}\n{{.State.Pid}}', id]));
  signalEach([lanes.daemonPid(), ...own, ...store.pauseProcess()].map(Number), 'SIGKILL');

  await waitFor('the lane to be found dead', async () => (await lanes.run(['rm', lane.name])).status === 0);
  assert.equal(await runIn('busybox', 'echo again'), 'again\n');
});
