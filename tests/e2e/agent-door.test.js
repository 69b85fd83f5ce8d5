// The agent door over HTTP: who gets in, REST, and MCP with the official client and suite.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, readdirSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

import { Instance, Process, actOverMcp, onCleanUp, scratchFolder, textOf, waitFor } from './harness/index.js';

const lanes = new Instance();
const lane = await lanes.newLane();
const [{ LANES_URL, LANES_TOKEN }] = await lanes.json(['env', lane.name]);
const bearer = (token) => ({ authorization: `Bearer ${token}` });
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

async function request(path, { method = 'POST', body = '', headers = bearer(LANES_TOKEN), ...options } = {}) {
  const sent = http.request(LANES_URL + path, { method, headers, agent: false, ...options });
  const [response] = await once(sent.end(typeof body === 'string' ? body : JSON.stringify(body)), 'response');
  let text = '';
  for await (const chunk of response) text += chunk;
  return { status: response.statusCode, headers: response.headers, json: text && JSON.parse(text) };
}

async function connect() {
  const client = new Client({ name: 'over-http', version: '1' });
  const requestInit = { headers: bearer(LANES_TOKEN) };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${LANES_URL}/mcp`), { requestInit }));
  return client;
}

test('a tool is called over REST, on the port and on the socket', async () => {
  for (const socketPath of [undefined, join(lanes.runtimeFolder, 'agent')]) {
    const { status, headers, json } = await request('/v1/tools/shell', { body: { command: 'echo 東京' }, socketPath });
    assert.deepEqual([status, headers['lanes-outcome'], json.isError], [200, 'done', false]);
    assert.equal(JSON.parse(json.content[0].text).stdout, '東京\n');
  }
});

test('bad requests are told apart from failed actions', async () => {
  assert.equal((await request('/v1/tools/approve')).status, 404);
  assert.equal((await request('/v1/tools/wait', { method: 'GET' })).status, 405);
  assert.equal((await request('/v1/tools/wait', { body: '{"seconds":' })).status, 400);
  assert.match((await request('/v1/tools/wait', { body: { a: Array(60000).fill(0) } })).json.error, /too many values/);
  assert.equal((await request('/v1/tools/wait', { body: ' '.repeat(17 * 2 ** 20) })).status, 413);

  const { status, headers, json } = await request('/v1/tools/wait', { body: { second: 1 } });
  assert.deepEqual([status, headers['lanes-outcome'], json.isError], [200, 'invalid', true]);
  assert.match(textOf(json), /takes: seconds, pending/);
});

test('a task gives its result, output and exit code, with its words as text', async () => {
  const task = `it's $(touch ~/injected)`;
  const { json } = await request('/v1/task', { body: { task, command: 'echo working; echo oh >&2; echo "$LANES_TASK"; exit 3' } });
  assert.deepEqual(json, { outcome: 'failed', result: task, stdout: `working\n${task}\n`, stderr: 'oh\n', exit_code: 3, notes: [] });
  assert.equal((await request('/v1/task', { body: { command: 'sleep 600', timeout: 1 } })).json.outcome, 'timed_out');
  assert.equal((await request('/v1/task', { body: { task } })).status, 400);
});

test('the OpenAPI file has the tools and routes that the door has', async () => {
  const { paths } = JSON.parse(readFileSync(here('../../docs/openapi.json'), 'utf8'));
  const { tools } = (await request('/v1/tools', { method: 'GET' })).json;
  const [{ schema }] = paths['/v1/tools/{name}'].post.parameters;
  assert.deepEqual([...schema.enum].sort(), tools.map(({ name }) => name).sort());

  for (const [path, methods] of Object.entries(paths))
    for (const [method, { responses }] of Object.entries(methods)) {
      const { status } = await request(path.replace('{name}', 'type'), { method });
      assert.ok(status !== 404 && status in responses, `${method} ${path} gave ${status}`);
    }
});

test('no token, a wrong token and a web page get nothing', async () => {
  const body = { command: 'touch ~/intruder' };
  for (const [headers, status] of [
    [{}, 401],
    [bearer(''), 401],
    [bearer(LANES_TOKEN.slice(0, -1)), 401],
    [{ ...bearer(LANES_TOKEN), origin: 'https://page.test' }, 403],
    [{ ...bearer(LANES_TOKEN), origin: 'http://localhost:1' }, 403],
    [{ ...bearer(LANES_TOKEN), host: 'rebound.test' }, 403],
  ])
    for (const path of ['/v1/tools/shell', '/mcp']) assert.equal((await request(path, { headers, body })).status, status);
  assert.equal((await lane.shell('ls ~/intruder')).exit_code, 2);
});

test('a token reaches its own lane, and nothing once that has ended', async () => {
  const other = await lanes.newLane(['--kind', 'shell']);
  const headers = bearer((await lanes.json(['env', other.name]))[0].LANES_TOKEN);
  await request('/v1/tools/shell', { headers, body: { command: 'touch ~/mine' } });
  assert.deepEqual([(await other.shell('ls ~/mine')).exit_code, (await lane.shell('ls ~/mine')).exit_code], [0, 2]);

  await other.remove();
  assert.equal((await request('/v1/tools/wait', { headers })).status, 401);
});

test('hanging up on REST withdraws the question', async () => {
  const leaving = new AbortController();
  const call = request('/v1/tools/request_approval', { body: { action: 'Leave' }, signal: leaving.signal });
  await lanes.waitForApproval();
  leaving.abort();
  await assert.rejects(call);
  await waitFor('the question to go', async () => (await lanes.approvals()).length === 0);
});

test('an MCP call over HTTP sends progress, and can be cancelled', async () => {
  const client = await connect();
  const leaving = new AbortController();
  const messages = [];
  const options = { signal: leaving.signal, onprogress: ({ message }) => messages.push(message) };
  const call = client.callTool({ name: 'ask_human', arguments: { question: 'Well?' } }, undefined, options);
  await waitFor('progress', () => messages.includes('A person has yet to answer.'));

  leaving.abort();
  await assert.rejects(call);
  await waitFor('the question to go', async () => (await lanes.approvals()).length === 0);
  await client.close();
});

test('each MCP session has its own coordinates', async () => {
  const [small, large] = [await connect(), await connect()];
  await actOverMcp(small, 'screenshot', { max_width: 640 });
  await actOverMcp(large, 'screenshot');

  const look = { name: 'screenshot', arguments: { region: [700, 0, 10, 10] } };
  assert.match(textOf(await small.callTool(look)), /640 × 400/);
  assert.equal((await large.callTool(look)).isError, false);
  await Promise.all([small.close(), large.close()]);
});

test('a batch is checked whole, runs in order, stops at a failure and shows the screen once', async () => {
  const append = (word) => ({ tool: 'shell', arguments: { command: `echo ${word} >> ~/batch` } });
  const refused = await lane.call('batch', { actions: [append('no'), { tool: 'type', arguments: {} }] });
  assert.match(refused.text, /Nothing was done. Action 2/);

  const outside = { tool: 'screenshot', arguments: { region: [5000, 0, 1, 1] } };
  const stopped = await lane.call('batch', { actions: [append('a'), append('b'), outside, append('c')] });
  assert.equal(stopped.status, 2);
  assert.equal(stopped.content.filter(({ type }) => type === 'image').length, 1);
  assert.equal((await lane.shell('cat ~/batch')).stdout, 'a\nb\n');
});

test('a screenshot in a batch does not move the coordinates, and a question there is refused', async () => {
  await lane.act('screenshot');
  const actions = [{ tool: 'screenshot', arguments: { max_width: 100 } }, { tool: 'move', arguments: { x: 900, y: 700 } }];
  await lane.act('batch', { actions });
  assert.match((await lane.call('batch', { actions: [{ tool: 'ask_human', arguments: { question: '?' } }] })).text, /by itself/);
});

test('an action that waited since a takeover is not run, also if that ended in a pause', async () => {
  lane.takeOverAndLeave();
  const client = await connect();
  const messages = [];
  const call = client.callTool({ name: 'shell', arguments: { command: 'touch ~/late' } }, undefined, { onprogress: ({ message }) => messages.push(message) });
  await waitFor('the call to wait', () => messages.includes('The lane is paused.'));
  await lanes.ok(['resume', lane.name]);

  assert.match(textOf(await call), /not carried out[^]*screen may have changed/);
  assert.equal((await lane.shell('ls ~/late')).exit_code, 2);
  await client.close();
});

test('padding cannot push a command out of the history', async () => {
  const command = `${' '.repeat(100_000)}echo hidden`;
  await lane.shell(command);
  assert.ok((await lane.log()).some((event) => event.arguments?.command === command));
});

test('a new lane of an old name points to the old one’s history', async () => {
  const flags = ['--kind', 'shell', '--name', 'twice'];
  const first = await lanes.newLane(flags);
  await first.shell('echo first');
  await first.remove();

  const second = await lanes.newLane(flags);
  const [{ earlier_lane_id }] = await second.log();
  assert.ok((await lanes.json(['log', earlier_lane_id])).some((event) => event.arguments?.command === 'echo first'));
  await second.remove();
});

// The suite sends no token, and calls its fixtures by fixed names. This stands between, adds the
// token, and turns each fixture into a call of a real tool. Replies pass untouched.
const FIXTURES = {
  test_simple_text: ['wait', { seconds: 0 }],
  test_image_content: ['screenshot', { max_width: 64 }],
  test_error_handling: ['screenshot', { region: [5000, 0, 1, 1] }],
  test_tool_with_progress: ['wait', { seconds: 9 }],
};

async function startAdapter() {
  const adapter = http.createServer(async (incoming, outgoing) => {
    let body = '';
    for await (const chunk of incoming) body += chunk;
    const headers = { ...incoming.headers, ...bearer(LANES_TOKEN) };
    const [, fixture] = /"name":"(\w+)"/.exec(body) ?? [];
    if (fixture in FIXTURES) {
      const [name, args] = FIXTURES[fixture];
      const message = JSON.parse(body);
      body = JSON.stringify({ ...message, params: { ...message.params, name, arguments: args } });
      headers['content-length'] = Buffer.byteLength(body);
      if (headers['mcp-name'] === fixture) headers['mcp-name'] = name;
    }
    const passed = http.request(`${LANES_URL}/mcp`, { method: incoming.method, headers, agent: false });
    passed.on('response', (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)));
    passed.on('error', () => outgoing.destroy()).end(body);
  });
  onCleanUp(() => adapter.close());
  await once(adapter.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${adapter.address().port}/mcp`;
}

const TOOL_SCENARIOS = [
  ...['tools-list', 'tools-call-simple-text', 'tools-call-image', 'tools-call-error', 'tools-call-with-progress'],
  ...['server-sse-multiple-streams', 'dns-rebinding-protection'],
];
const SCENARIOS = {
  '2025-11-25': [...TOOL_SCENARIOS, 'server-initialize', 'server-session-lifecycle', 'ping'],
  '2026-07-28': [...TOOL_SCENARIOS, 'server-stateless', 'http-header-validation', 'caching'],
};

// These checks want prompts, resources, logging, or a tool that asks the client for something.
const NOT_FOR_A_TOOLS_SERVER =
  /(prompts|resources|templates)-list-caching|(undeclared|missing)-capability|no-independent-requests|no-log-without/;

for (const [version, scenarios] of Object.entries(SCENARIOS))
  test(`the conformance suite passes for ${version}`, async () => {
    const output = scratchFolder();
    await new Process(process.execPath, [
      ...['--import', here('harness/node-20-glob.js'), here('../node_modules/.bin/conformance'), 'server'],
      ...['--url', await startAdapter(), '--suite', 'all', '--spec-version', version, '-o', output],
    ]).done;

    for (const scenario of scenarios) {
      const folder = readdirSync(output).find((name) => name.startsWith(`server-${scenario}-2`));
      const checks = JSON.parse(readFileSync(join(output, folder, 'checks.json'), 'utf8'));
      const failed = checks.filter(({ id, status }) => status === 'FAILURE' && !NOT_FOR_A_TOOLS_SERVER.test(id));
      assert.deepEqual(failed.map(({ id, errorMessage }) => `${id}: ${errorMessage}`), []);
      assert.ok(checks.some(({ status }) => status === 'SUCCESS'), scenario);
    }
  });

test('the port closes with the last lane that asked for it', async () => {
  await lane.remove();
  await assert.rejects(request('/v1/tools', { method: 'GET' }), { code: 'ECONNREFUSED' });
});
