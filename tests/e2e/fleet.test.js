// One MCP client with lanes of its own: `lanes mcp --fleet`.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { createServer } from 'vite';

import { Instance, actOverMcp, freePort, page, scratchFolder, textOf, waitFor } from './harness/index.js';

const lanes = new Instance();
const ask = async (client, tool, args) => JSON.parse((await actOverMcp(client, tool, args)).content[0].text);
const refusal = async (client, name, args) => {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(result.isError, `${name} went through`);
  return textOf(result);
};

test('five lanes test a Vite app on the host’s localhost at once', async (t) => {
  const root = scratchFolder();
  const saved = [];
  writeFileSync(join(root, 'index.html'), page('<form><input autofocus></form><script type="module" src="/main.ts"></script>'));
  writeFileSync(
    join(root, 'main.ts'),
    `const field: HTMLInputElement = document.querySelector('input');
     field.focus();
     field.form.onsubmit = () => (fetch('/save', { method: 'POST', body: field.value }), false);`,
  );
  const save = (request, response) => request.on('data', (text) => saved.push(String(text))).on('end', () => response.end());
  const plugins = [{ name: 'save', configureServer: ({ middlewares }) => void middlewares.use('/save', save) }];
  const port = await freePort();
  const vite = await createServer({ root, plugins, configFile: false, logLevel: 'silent', server: { port, host: '127.0.0.1' } });
  t.after(() => vite.close());
  await vite.listen();

  const client = await lanes.connectMcp(['--fleet', '5', '--allow', `localhost:${port}`]);
  t.after(() => client.close());
  const names = ['a', 'b', 'c', 'd', 'e'].map((letter) => `vite-${letter}`);
  for (const name of names) await actOverMcp(client, 'new_lane', { name });
  assert.match(await refusal(client, 'new_lane', {}), /which is 5/);

  await Promise.all(
    names.map(async (lane) => {
      await actOverMcp(client, 'navigate', { lane, url: `http://localhost:${port}/` });
      await actOverMcp(client, 'type', { lane, text: `${lane}\n` });
    }),
  );
  await waitFor('five saves', () => saved.length === 5);
  assert.deepEqual(saved.sort(), names);

  await Promise.all(names.map((lane) => actOverMcp(client, 'end_lane', { lane })));
  assert.deepEqual(await lanes.json(['list']), []);
});

test('a client cannot reach another’s lane, change its options, or end a paused lane', async (t) => {
  const other = await lanes.newLane(['--kind', 'shell']);
  const client = await lanes.connectMcp(['--fleet', '2', '--kind', 'shell']);
  t.after(() => client.close());

  assert.match(await refusal(client, 'shell', { lane: other.name, command: 'true' }), /one of your lanes/);
  assert.match(await refusal(client, 'end_lane', { lane: other.name }), /one of your lanes/);
  assert.match(await refusal(client, 'new_lane', { policy: 'read-web' }), /no argument “policy”/);
  assert.match(await refusal(client, 'new_lane', { task: 'Work' }), /named no agent/);

  const { name } = await ask(client, 'new_lane');
  assert.deepEqual((await ask(client, 'list_lanes')).lanes.map((lane) => lane.name), [name]);
  await lanes.ok(['pause', name]);
  assert.match(await refusal(client, 'end_lane', { lane: name }), /paused/);
});

test('a client starts a task for the agent that the person chose, and reads its result', async (t) => {
  const client = await lanes.connectMcp(['--fleet', '1', '--kind', 'shell', '--agent', 'inside:echo "did $LANES_TASK" | tee ~/out']);
  t.after(() => client.close());

  const { name } = await ask(client, 'new_lane', { task: 'this $(id)' });
  const done = await waitFor('the task', async () => (await ask(client, 'list_lanes')).lanes.find(({ outcome }) => outcome === 'done'));
  assert.equal(done.result, 'did this $(id)');
  assert.equal((await ask(client, 'shell', { lane: name, command: 'cat ~/out' })).stdout, 'did this $(id)\n');
});
