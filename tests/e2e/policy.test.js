// The commands about policies and secrets that need no lane.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Instance, scratchFolder } from './harness/index.js';

const folder = scratchFolder();
const lanes = new Instance({ DBUS_SESSION_BUS_ADDRESS: `unix:path=${folder}/no-bus` });

/** @param {string} name @param {object} policy @returns {string} its path */
function writePolicy(name, policy) {
  writeFileSync(join(folder, name), JSON.stringify({ version: 1, ...policy }, null, 2));
  return join(folder, name);
}

test('policy check prints the verdict first', async () => {
  for (const [expected, ...args] of [
    [/^allow good\.example /, 'locked', 'https://GOOD.example./', '--allow', 'good.example'],
    [/^deny evil\.example /, 'locked', 'https://good.example:x@evil.example/', '--allow', 'good.example'],
    [/^ask .*other_sites: read/, 'read-web', 'https://a.example/', '--method', 'post'],
    [/^ask .*actions\.payment/, 'ask', 'https://a.example/', '--allow', 'a.example', '--data', '{"cvv": 123}'],
    [/^deny 127\.0\.0\.1 /, 'read-web', 'http://0x7f.1/'],
  ])
    assert.match(await lanes.ok(['policy', 'check', ...args]), expected);

  assert.deepEqual(await lanes.json(['policy', 'check', 'ask', 'https://a.example/checkout', '--method', 'POST']), [
    { verdict: 'ask', host: 'a.example', class: 'purchase', rule: 'actions.purchase: ask' },
  ]);
});

test('policy list names the built-in policies, the default first', async () => {
  const policies = await lanes.json(['policy', 'list']);
  assert.deepEqual(policies.map(({ name }) => name), ['ask', 'locked', 'read-web', 'code', 'offline']);
});

test('bad input is named, and starts nothing', async () => {
  writePolicy('typo.json', { allow: ['a.example'], other_site: 'deny' });
  const secret = writePolicy('secret.json', { secrets: [{ name: 'UNSET_TOKEN', hosts: ['a.example'] }] });

  for (const [expected, ...args] of [
    [/typo\.json, line 6, “other_site”.*other_sites/, 'new', '--policy', 'typo.json'],
    [/Cannot read the policy .*gone\.json/, 'new', '--policy', 'gone.json'],
    [/Add --tier microvm/, 'new', '--policy', 'code'],
    [/lanes secret set UNSET_TOKEN/, 'new', '--policy', secret],
    [/Anyone can have a name under “com”/, 'new', '--allow', '*.com'],
    [/HOST=ADDRESS:PORT/, 'new', '--map', 'a.example=127.0.0.1'],
    [/holds no certificate/, 'new', '--trust-ca', secret],
    [/must start with http/, 'policy', 'check', 'ask', 'file:///etc/passwd'],
    [/A method is one word/, 'policy', 'check', 'ask', 'http://a.example', '--method', 'GET /'],
  ]) {
    const { status, stderr } = await lanes.run(args, { cwd: folder });
    assert.match(stderr, expected);
    assert.equal(status, 2);
  }
  assert.deepEqual(await lanes.json(['list']), []);
});

test('without a keyring, secret set points to the environment', async () => {
  const { status, stderr } = await lanes.run(['secret', 'set', 'TOKEN'], { input: 'value\n' });
  assert.match(stderr, /No keyring .* environment variable/);
  assert.equal(status, 4);
});
