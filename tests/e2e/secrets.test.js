// Secrets from a real keyring and from the environment reach their server and nothing else.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { Instance, scratchFolder, startServer } from './harness/index.js';
import { startKeyring } from './harness/keyring.js';

const STORED = 'stored-7f3a91c2e8';
const GIVEN = 'given-5b0d44a1f6';
const folder = scratchFolder();

const leaks = fileURLToPath(new URL('../support/keyring-leaks.txt', import.meta.url));
const excuse = { LSAN_OPTIONS: `suppressions=${leaks}:print_suppressions=0:fast_unwind_on_malloc=0` };

const lanes = new Instance({ DBUS_SESSION_BUS_ADDRESS: await startKeyring(), ...excuse });
const site = await startServer(({ headers, body }) => JSON.stringify({ headers, body }));
const policy = join(folder, 'policy.json');
writeFileSync(
  policy,
  JSON.stringify({
    version: 1,
    secrets: [
      { name: 'STORED', hosts: ['api.test'] },
      { name: 'GIVEN', hosts: ['api.test'], path: '/login', field: 'password' },
    ],
  }),
);

// This also starts the daemon, which so never has GIVEN in its own environment.
await lanes.ok(['secret', 'set', 'STORED'], { input: `${STORED}\r\n` });
const lane = await lanes.newLane(['--kind', 'shell', '--policy', policy, ...site.allow('api.test', 'other.test')], { env: { GIVEN } });

/** @param {string} text */
function assertNoSecret(text) {
  for (const secret of [STORED, GIVEN]) assert.ok(!text.includes(secret));
}

test('the lane has only placeholders', async () => {
  assert.equal((await lane.shell('echo $STORED $GIVEN')).stdout, 'lanes-secret-STORED lanes-secret-GIVEN\n');
  assertNoSecret((await lane.shell('cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | tr "\\0" " "')).stdout);
});

test('the named host gets the value, and its echo is masked', async () => {
  const { stdout } = await lane.shell(`
    curl -s --compressed -H "Authorization: Bearer $STORED" https://api.test/bearer
    curl -s -u "me:$STORED" https://api.test/basic
    curl -s -d "note=$GIVEN&password=$GIVEN" https://api.test/login`);
  const basic = btoa(`me:${STORED}`);

  assert.equal(site.requestsFor('/bearer')[0].headers.authorization, `Bearer ${STORED}`);
  assert.equal(site.requestsFor('/basic')[0].headers.authorization, `Basic ${basic}`);
  assert.equal(site.requestsFor('/login')[0].body, `note=lanes-secret-GIVEN&password=${GIVEN}`);
  assert.ok(stdout.includes(`Bearer ${'*'.repeat(STORED.length)}`) && !stdout.includes(basic), stdout);
  assertNoSecret(stdout);
});

test('other hosts and places get the placeholder', async () => {
  const before = site.requests.length;
  await lane.shell(`
    curl -s -H "Authorization: Bearer $STORED" https://other.test/
    curl -s -H "X-Note: $STORED" -d "password=$GIVEN" "https://api.test/notes?q=$STORED"`);
  const later = site.requests.slice(before);

  assert.equal(later.length, 2);
  assertNoSecret(JSON.stringify(later.map(({ url, headers, body }) => ({ url, headers, body }))));
});

test('no file, log or argument list of the instance holds a value', async () => {
  const files = [lanes.stateFolder, lanes.runtimeFolder]
    .flatMap((root) => readdirSync(root, { recursive: true }).map((name) => join(root, name)))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  assert.ok(files.some((path) => path.includes('history')));

  for (const path of files) assertNoSecret(readFileSync(path, 'latin1'));
  for (const { pid } of lanes.processes()) assertNoSecret(readFileSync(`/proc/${pid}/cmdline`, 'latin1'));
  assertNoSecret(JSON.stringify([await lane.log(), await lane.show()]));
});

test('secrets are typed unseen, listed by name and removed', async () => {
  const terminal = lanes.startInTerminal(['secret', 'set', 'TYPED']);
  await terminal.waitForOutput(/press Enter/);
  terminal.child.stdin.write(`${GIVEN}\n`);
  assertNoSecret((await terminal.done).stdout);

  assert.deepEqual(await lanes.json(['secret', 'list']), [{ name: 'STORED' }, { name: 'TYPED' }]);
  await lanes.ok(['secret', 'rm', 'STORED']);
  assert.equal(await lanes.ok(['secret', 'list']), 'TYPED');
  assert.equal((await lanes.run(['secret', 'rm', 'STORED'])).status, 2);
  assert.equal((await lanes.run(['secret', 'set', 'EMPTY'], { input: '\n' })).status, 2);
});
