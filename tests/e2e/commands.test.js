// The commands on a running lane: their output, their exit codes, and pausing.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Instance, scratchFolder, startServer, waitFor } from './harness/index.js';

const lanes = new Instance();
const site = await startServer();
const [lane, other] = await Promise.all([
  lanes.newLane(['--name', 'first', '--policy', 'locked', ...site.allow('site.test'), ...site.map('other.test')]),
  lanes.newLane(),
]);

test('two commands that start at once share one daemon', () => {
  assert.equal(lanes.processes().filter(({ name }) => name === 'lanesd').length, 1);
});

test('list and show report the same lanes, in words and as JSON', async () => {
  const listed = await lanes.json(['list']);
  assert.deepEqual(listed.map(({ name }) => name).sort(), ['first', other.name].sort());

  for (const { tier, kind, phase, control, memory_bytes, reserved_bytes } of [...listed, await lane.show()]) {
    assert.deepEqual([tier, kind, phase, control], ['container', 'desktop', 'running', 'agent']);
    assert.ok(Number.isInteger(memory_bytes) && reserved_bytes > 0);
  }
  assert.match(await lanes.ok(['list']), /^first +container +desktop +running +agent /m);
  assert.match(await lanes.ok(['show', 'first']), /^Phase +running$/m);
  await waitFor('a reading of its memory', async () => (await lane.show()).memory_bytes > 1 << 20);
});

test('a name that is taken is refused, and a near miss is pointed out', async () => {
  assert.equal((await lanes.run(['new', '--name', 'first'])).status, 2);
  const { status, stderr } = await lanes.run(['show', 'frist']);
  assert.equal(status, 2);
  assert.match(stderr, /Did you mean first\?/);
});

test('call prints one line in the shape of an MCP result', async () => {
  const output = await lanes.ok(['call', 'first', 'screenshot', '{"format": "png"}']);
  const { content, isError } = JSON.parse(output);
  const picture = Buffer.from(content.find(({ type }) => type === 'image').data, 'base64');
  assert.ok(!output.includes('\n'));
  assert.equal(isError, false);
  assert.deepEqual([picture.readUInt32BE(16), picture.readUInt32BE(20)], [1280, 800]);
});

test('call exits by the outcome', async () => {
  /** @type {[string, object, number][]} */
  const calls = [
    ['shell', { command: 'exit 7' }, 0],
    ['clik', {}, 2],
    ['click', { x: 5000, y: 5 }, 2],
    ['navigate', { url: 'file:///etc/passwd' }, 2],
    ['navigate', { url: 'https://other.test/' }, 3],
    ['shell', { command: 'sleep 600', timeout: 0.2 }, 5],
  ];
  for (const [tool, args, expected] of calls) {
    const { status, isError, text } = await lane.call(tool, args);
    assert.deepEqual([status, isError], [expected, expected !== 0], `${tool}: ${text}`);
  }
});

test('requests piped into mcp are answered after its input has ended', async () => {
  const messages = [
    { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'pipe', version: '1' } } },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/call', params: { name: 'shell', arguments: { command: 'echo $((6 * 7))' } } },
  ];
  const input = messages.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join('');
  const answers = (await lanes.ok(['mcp', '--lane', 'first'], { input })).split('\n').map((line) => JSON.parse(line));
  assert.equal(JSON.parse(answers.find(({ id }) => id === 2).result.content[0].text).stdout, '42\n');
});

test('a lane has no interface but loopback, no host file and no other lane', async () => {
  const file = join(scratchFolder(), 'on-the-host');
  writeFileSync(file, '');
  await other.shell('touch /tmp/in-other ~/in-other; exec python3 -m http.server 8123 --bind 127.0.0.1', { background: true });
  const reach = (/** @type {number} */ port) => `curl -s --noproxy '*' http://127.0.0.1:${port}/direct`;
  await waitFor('the other lane’s server', async () => (await other.shell(reach(8123))).exit_code === 0);

  assert.deepEqual((await lane.shell('cat /proc/net/dev')).stdout.match(/\w+(?=:)/g), ['lo']);
  assert.equal((await lane.shell(`ls -d ${file} ${lanes.stateFolder} /tmp/in-other ~/in-other`)).stdout, '');
  assert.doesNotMatch((await lane.shell('cat /proc/[0-9]*/cmdline')).stdout, /http\.server|lanesd/);
  for (const port of [8123, site.port]) assert.equal((await lane.shell(reach(port))).exit_code, 7);
  assert.deepEqual(site.requestsFor('/direct'), []);
});

test('while a lane is paused no command runs and no request leaves, and then both go on', async () => {
  await lane.shell('while curl -s http://site.test/tick; do sleep 0.05; done', { background: true });
  await site.waitForRequest('/tick');
  await lanes.ok(['pause', 'first']);
  assert.equal((await lane.show()).control, 'paused');

  // The other lane is the clock: it does much that this one would have had time for.
  const meanwhile = () => other.shell('sleep 0.5');
  const waiting = lane.shell('curl -s http://site.test/after');
  await meanwhile();
  const before = site.requests.length;
  await meanwhile();
  assert.equal(site.requests.length, before);
  assert.deepEqual(site.requestsFor('/after'), []);

  await lanes.ok(['resume', 'first']);
  assert.equal((await waiting).exit_code, 0);
  assert.equal(site.requestsFor('/after').length, 1);
});

test('pause and resume take every lane, and go on past a bad name', async () => {
  const controls = async () => (await lanes.json(['list'])).map(({ control }) => control);
  assert.equal((await lanes.run(['pause', 'nobody', 'first', other.name])).status, 2);
  assert.deepEqual(await controls(), ['paused', 'paused']);
  await lanes.ok(['resume', '--all']);
  assert.deepEqual(await controls(), ['agent', 'agent']);
});

test('the log has each action and request in order, and nothing that a terminal obeys', async () => {
  await lane.shell('curl -s http://site.test/logged # \x1b]0;title\x07');
  const events = await lane.log();
  for (const { time, lane: name, type } of events) assert.ok(Date.parse(time) > 0 && name === 'first' && type);

  const types = events.filter((event) => JSON.stringify(event).includes('/logged')).map(({ type }) => type);
  assert.deepEqual(types.slice(0, 2), ['action', 'request']);
  for (const command of ['log', 'show']) assert.doesNotMatch(await lanes.ok([command, 'first']), /[\x1b\x07]/);
});

test('doctor finds nothing wrong on a machine where lanes run', async () => {
  const findings = await lanes.json(['doctor']);
  assert.equal(findings.find(({ check }) => check === 'podman').health, 'ok');
  assert.deepEqual(findings.filter(({ health }) => health === 'error'), []);
});

test('rm leaves only the history, and ends a log that follows the lane', async () => {
  const followed = [];
  const log = lane.follow((event) => followed.push(event));
  await waitFor('the first event', () => followed.length);
  assert.equal(lanes.containers().length, 2);

  await lane.remove();
  assert.equal((await log.done).status, 0);
  assert.equal(lanes.containers().length, 1);
  assert.equal((await lanes.run(['show', 'first'])).status, 2);

  // An event gets its frames after it is written.
  const written = (events) => events.map(({ frame, frame_after, ...event }) => event);
  assert.deepEqual(written(await lane.log()), written(followed));
});

test('shutdown leaves no container and no process, and the history lasts', async () => {
  await lanes.ok(['shutdown']);
  assert.deepEqual(lanes.containers(), []);
  await waitFor('every process to end', () => lanes.processes().every(({ name }) => /^(catatonit|podman pause)$/.test(name)));
  assert.ok((await lane.log()).length > 0);
  assert.deepEqual(await lanes.json(['list']), []);
});
