// On a computer that lacks something, the person gets one message with the fix, and no leftovers.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Instance, LANES, Process, onCleanUp, scratchFolder } from './harness/index.js';

/** @param {import('./harness/process.js').Exit} exit @param {RegExp} fix */
function assertOneMessage({ status, stdout, stderr }, fix) {
  assert.match(stderr, /^lanes: [^\n]+\n$/);
  assert.match(stderr, fix);
  assert.deepEqual({ status, stdout }, { status: 4, stdout: '' });
}

/** @param {Instance} lanes @param {string} check of `lanes doctor` @param {RegExp} fix */
async function assertUnavailable(lanes, check, fix) {
  assertOneMessage(await lanes.run(['new']), fix);
  assert.deepEqual(await lanes.json(['list']), []);

  const { status, stdout } = await lanes.run(['doctor', '--json']);
  const finding = stdout.trim().split('\n').map((line) => JSON.parse(line)).find((one) => one.check === check);
  assert.deepEqual([status, finding.health], [4, 'error']);
  assert.match(`${finding.summary} ${finding.fix}`, fix);
}

test('no podman', () => assertUnavailable(new Instance({ PATH: scratchFolder() }), 'podman', /Install .*podman/));

test('no image', async () => {
  const data = scratchFolder();
  const memo = join(data, 'lanes/podman/lanes-runtime-folder');
  onCleanUp(() => existsSync(memo) && rmSync(readFileSync(memo, 'utf8'), { recursive: true }));
  await assertUnavailable(new Instance({ XDG_DATA_HOME: data }), 'image', /lanes image build/);
});

test('no subuids', async () => {
  // In a user namespace we can be an account that /etc/subuid has never heard of.
  const stranger = 3_000_000 + process.pid;
  const { env } = new Instance();
  const run = (/** @type {string[]} */ ...args) =>
    new Process('unshare', [`--map-user=${stranger}`, `--map-group=${stranger}`, LANES, ...args], { env }).done;
  onCleanUp(() => rmSync(`/tmp/lanes-${stranger}`, { recursive: true, force: true }));

  try {
    assertOneMessage(await run('new'), /usermod --add-subuids/);
    assert.equal((await run('list', '--json')).stdout, '');
  } finally {
    await run('shutdown');
  }
});

test('no display', async () => {
  const lanes = new Instance({ XDG_RUNTIME_DIR: scratchFolder() });
  assertOneMessage(await lanes.run([]), /display/i);
  assert.deepEqual(lanes.processes(), []);
});

test('a daemon that cannot start says why', async () => {
  const file = join(scratchFolder(), 'file');
  writeFileSync(file, '');
  assertOneMessage(await new Instance().run(['new'], { env: { XDG_STATE_HOME: file } }), /file\/lanes.*Not a directory/);
});

test('an option that only the daemon can find fault with starts nothing', async () => {
  const lanes = new Instance();
  /** @type {[string[], RegExp][]} */
  const mistakes = [
    [['--policy', 'lockd'], /locked/],
    [['--allow', 'a b'], /a b/],
    [['--map', 'site.test'], /site\.test/],
    [['--trust-ca', '/nowhere.pem'], /nowhere\.pem/],
  ];
  for (const [flags, message] of mistakes) {
    for (const command of ['new', 'mcp']) {
      const { status, stderr } = await lanes.run([command, ...flags]);
      assert.equal(status, 2, `${command} ${flags}: ${stderr}`);
      assert.match(stderr, message);
    }
  }
  assert.deepEqual(await lanes.json(['list']), []);
  assert.deepEqual(lanes.containers(), []);
});
