// Forks, checkpoints and --from, on containers. LANES_TEST_TASKS=20 runs the login's CSV in full.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Instance, Lane, actOverMcp, page, scratchFolder, startServer, textOf, waitFor } from './harness/index.js';

const TASKS = Number(process.env.LANES_TEST_TASKS ?? 3);
const SHELL = ['--kind', 'shell', '--memory', '128M'];

const lanes = new Instance();
const cwd = scratchFolder();

// A login as most sites have it: a cookie that no script sees and that has no expiry date.
const site = await startServer(({ path, body }, response) => {
  if (path === '/login') return page('<form method="post" action="/session"><input name="word" type="password" autofocus></form>');
  if (path === '/session' && body === 'word=open-sesame') {
    response.writeHead(303, { 'Set-Cookie': '__Host-id=ada; Secure; HttpOnly; Path=/; SameSite=Strict', Location: '/welcome' });
    return void response.end();
  }
  if (path === '/welcome') return page('<script>localStorage.token ??= Math.random(); fetch("/stored/" + localStorage.token)</script>');
  if (path === '/tool') return void response.writeHead(200, { 'Content-Disposition': 'attachment; filename=tool.sh' }).end('echo ran');
  return page('ok');
});

const saves = () => {
  const folder = join(lanes.stateFolder, 'saves/container');
  return existsSync(folder) ? readdirSync(folder) : [];
};
const noSavesLeft = () => waitFor('no saves', () => saves().length === 0);
const fork = async (/** @type {Lane} */ lane, /** @type {string[]} */ ...flags) => new Lane(lanes, await lanes.ok(['fork', lane.name, ...flags]));
const output = async (/** @type {Lane} */ lane, /** @type {string} */ command) => (await lane.shell(command)).stdout.trim();
const reaches = async (/** @type {Lane} */ lane, /** @type {string} */ host) =>
  (await lane.shell(`curl -sf https://${host}/`)).exit_code === 0;

test('a person logs in once by takeover, and each task of a CSV runs logged in', async () => {
  const lane = await lanes.newLane(['--name', 'signed-in', ...site.allow('site.test')]);
  await lane.act('navigate', { url: 'https://site.test/tool', screenshot: false });
  await lane.act('navigate', { url: 'https://site.test/login', screenshot: false });
  const person = await lane.takeOverAndType('open-sesame\n');
  await site.waitForRequest(({ path }) => path.startsWith('/stored/'));

  const client = await lanes.connectMcp(['--from', lane.name]);
  assert.match(textOf(await client.callTool({ name: 'screenshot' })), /A person is using the lane/);
  await client.close();
  await person.handBack();

  const numbers = Array.from({ length: TASKS }, (_, index) => index + 1);
  writeFileSync(join(cwd, 'orders.csv'), ['order', ...numbers].join('\n'));
  const open = 'curl -sf -H "Authorization: Bearer $LANES_TOKEN" -H "Content-Type: application/json" "$LANES_URL/v1/tools/navigate"';
  const agent = `command:${open} -o /dev/null -d "{\\"url\\": \\"https://site.test/order/$LANES_TASK\\"}"`;
  await lanes.ok(['budget', '1700M']);
  await lanes.ok(['run', '{order}', '--tasks', 'orders.csv', '--from', lane.name, '--agent', agent], { cwd, timeout: TASKS * 120_000 });

  const cookies = numbers.flatMap((number) => site.requestsFor(`/order/${number}`).map(({ headers }) => headers.cookie));
  assert.deepEqual(cookies, Array(TASKS).fill('__Host-id=ada'));
  assert.equal(site.requestsFor('/session').length, 1);
  await noSavesLeft();
});

test('a fork of a paused lane has its tab, storage and downloads, and no stale lock or bubble', async () => {
  const lane = new Lane(lanes, 'signed-in');
  const stored = () => site.requests.filter(({ path }) => path.startsWith('/stored/'));
  const before = stored().length;
  const whereBubblesShow = { region: [800, 120, 480, 200], format: 'png' };
  const { image: blank } = await lane.act('screenshot', whereBubblesShow);
  await lanes.ok(['pause', lane.name]);
  const copy = await fork(lane);
  assert.deepEqual([(await lane.show()).control, (await copy.show()).control], ['paused', 'agent']);

  await waitFor('the tab', () => stored().length > before);
  assert.equal(stored().at(-1).path, stored()[0].path);
  assert.match((await copy.act('read_screen')).text, /site\.test\/welcome/);
  assert.ok(blank.equals((await copy.act('screenshot', whereBubblesShow)).image));
  assert.equal(await output(copy, 'echo $DISPLAY; ls ~/Downloads'), ':0\ntool.sh');

  const running = copy.call('shell', { command: 'sh ~/Downloads/tool.sh' });
  const question = await lanes.waitForApproval();
  assert.deepEqual([question.lane, question.class], [copy.name, 'run_download']);
  await lanes.deny(question.id);
  assert.equal((await running).status, 3);
  await lanes.ok(['rm', '--all']);
});

test('a fork has the lane’s limits, sites and copied files, and a name and token of its own', async () => {
  const hosts = ['given.test', 'later.test', 'granted.test', 'blocked.test', 'other.test'];
  const flags = ['--policy', 'read-web', '--allow', 'given.test', '--allow', 'blocked.test', ...site.map(...hosts)];
  const lane = await lanes.newLane(['--name', 'base', ...SHELL, ...flags]);
  mkdirSync(join(cwd, 'project'));
  writeFileSync(join(cwd, 'project/a.txt'), 'one\n');
  await lanes.ok(['copy-in', lane.name, 'project'], { cwd });
  await lanes.ok(['allow', lane.name, 'later.test']);
  await lanes.ok(['block', lane.name, 'blocked.test']);
  const granted = reaches(lane, 'granted.test');
  await lanes.approve((await lanes.waitForApproval()).id, 'lane');
  assert.ok(await granted);
  await lane.shell('echo two > project/a.txt');

  const [first, second] = await lanes.json(['fork', lane.name, '--count', '2', '--name', 'twin']);
  assert.deepEqual([first.name, second.name], ['twin-1', 'twin-2']);
  assert.deepEqual([first.forked_from, first.kind, first.policy, first.agent_ran_code], ['base', 'shell', 'read-web', true]);
  assert.equal(first.limit_bytes, (await lane.show()).limit_bytes);
  assert.notEqual(await lanes.ok(['env', 'twin-1']), await lanes.ok(['env', 'base']));
  await noSavesLeft();

  const twin = new Lane(lanes, 'twin-1');
  assert.match(await lanes.ok(['diff', twin.name]), /-one\n\+two/);
  await twin.shell('echo three > project/a.txt');
  assert.equal(await output(new Lane(lanes, 'twin-2'), 'cat project/a.txt'), 'two');
  for (const host of hosts.slice(0, 4)) assert.equal(await reaches(twin, host), host !== 'blocked.test', host);

  // The policy reads any site freely, but not from a lane that holds the person's files.
  const other = reaches(twin, 'other.test');
  await lanes.deny((await lanes.waitForApproval(({ lane }) => lane === twin.name)).id);
  assert.ok(!(await other));

  const strict = await fork(lane, '--policy', 'locked');
  for (const host of hosts.slice(0, 3)) assert.ok(!(await reaches(strict, host)), host);
  await lanes.ok(['rm', 'twin-1', strict.name]);
});

test('what cannot be forked is refused, and leaves nothing', async () => {
  for (const [args, status, words] of [
    [['fork', 'absent'], 2, /no lane \w+ “absent”/],
    [['new', '--from', 'absent'], 2, /no lane \w+ “absent”/],
    [['fork', 'base', '--count', '0'], 2, /1 to 100/],
    [['fork', 'base', '--count', '101'], 2, /1 to 100/],
    [['fork', 'base', '--name', 'base'], 2, /already/],
    [['fork', 'base', '--count', '2', '--name', 'twin'], 2, /“twin-2” already/],
    [['new', '--from', 'base', '--tier', 'microvm'], 2, /same --tier as “base”/],
    [['rollback', 'base'], 1, /lanes checkpoint base/],
  ]) {
    const result = await lanes.run(args);
    assert.match(result.stderr, words);
    assert.equal(result.status, status, result.stderr);
  }
  assert.deepEqual((await lanes.json(['list'])).map(({ name }) => name), ['base', 'twin-2']);
  await lanes.ok(['rm', 'twin-2']);
  await noSavesLeft();
});

test('a rollback brings back the checkpoint, as often as asked, and keeps the gate as it is', async () => {
  const lane = new Lane(lanes, 'base');
  const token = await lanes.ok(['env', lane.name]);
  await lanes.ok(['checkpoint', lane.name]);
  await lane.shell('echo kept > note');
  await lanes.ok(['checkpoint', lane.name]);
  assert.equal(saves().length, 1);
  assert.ok(Date.parse((await lane.show()).checkpoint) > 0);

  await lanes.ok(['block', lane.name, 'given.test']);
  for (const park of [false, true]) {
    await lane.shell('rm -r note project; touch new');
    if (park) await lanes.ok(['park', '--files-only', lane.name]);
    await lanes.ok(['rollback', lane.name]);
    const { text } = await lane.act('shell', { command: 'cat note; ls' });
    assert.match(text, /kept\\nDownloads\\nnote\\nproject\\n"/);
    assert.match(text, /rolled the lane back/);
  }
  assert.match(await lanes.ok(['diff', lane.name]), /-one\n\+two/);
  assert.ok(!(await reaches(lane, 'given.test')));
  assert.equal(await lanes.ok(['env', lane.name]), token);
});

test('a checkpoint outlives the daemon, and a save that nothing holds does not', async () => {
  const lane = new Lane(lanes, 'base');
  const [checkpoint] = saves();
  await lane.shell('rm note');
  await lanes.stopDaemon();
  mkdirSync(join(lanes.stateFolder, 'saves/container/0123456789ab'));

  await lanes.ok(['budget']);
  await lane.waitForPhase('running');
  await lanes.ok(['rollback', lane.name]);
  assert.equal(await output(lane, 'cat note'), 'kept');
  assert.deepEqual(saves(), [checkpoint]);
});

test('a client gets forks of the lane that it was given, never of one that takes its name', async () => {
  const client = await lanes.connectMcp(['--from', 'base', '--fleet', '2']);
  const read = async (/** @type {string} */ name) => {
    await actOverMcp(client, 'new_lane', { name });
    return JSON.parse((await actOverMcp(client, 'shell', { lane: name, command: 'cat note' })).content[0].text).stdout;
  };
  assert.equal(await read('first'), 'kept\n');
  assert.ok((await client.callTool({ name: 'shell', arguments: { lane: 'base', command: 'true' } })).isError);
  assert.ok((await client.callTool({ name: 'new_lane', arguments: { from: 'first' } })).isError);

  await lanes.ok(['rm', 'base']);
  await (await lanes.newLane(['--name', 'base', ...SHELL])).shell('echo private > note');
  assert.equal(await read('second'), 'kept\n');

  await client.close();
  await noSavesLeft();
  assert.deepEqual(readdirSync(join(lanes.stateFolder, 'checkpoints')), []);
});
