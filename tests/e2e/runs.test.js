// `lanes run`: many tasks, their results, interruptions, and the agents that are not models.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Instance, Lane, scratchFolder, startServer, waitFor } from './harness/index.js';
import { KEY } from './models/index.js';

const SHELL = ['--kind', 'shell', '--memory', '128M'];

const lanes = new Instance();
const cwd = scratchFolder();

/** Paths that the site leaves unanswered. @type {Set<string>} */
const held = new Set();
const site = await startServer(({ path }) => (held.has(path) ? undefined : `answer to ${path}`));
const SITE = [...SHELL, ...site.allow('site.test')];

/** @param {string} output @returns {any[]} */
const eventsOf = (output) => output.trimEnd().split('\n').map((line) => JSON.parse(line));

/** @param {string} path @returns {string[][]} */
function readCsv(path) {
  const rows = readFileSync(path, 'utf8').replace(/^\ufeff/, '').split('\r\n').slice(0, -1);
  return rows.map((row) => [...row.matchAll(/"((?:[^"]|"")*)"/g)].map(([, cell]) => cell.replaceAll('""', '"')));
}

/** @param {string} folder @returns {any[]} */
const readResults = (folder) => eventsOf(readFileSync(join(cwd, folder, 'results.jsonl'), 'utf8'));

/** @param {string} name @param {object[]} steps @returns {string[]} the flags that run them */
function script(name, steps) {
  writeFileSync(join(cwd, name), steps.map((step) => JSON.stringify(step)).join('\n'));
  return ['--agent', `script:${name}`];
}

const noLanesLeft = () => waitFor('no lanes', async () => (await lanes.json(['list'])).length === 0);

test('twenty tasks under a budget for four finish exactly once each', async () => {
  const answers = Array.from({ length: 20 }, (_, index) => `thing ${index}`);
  answers.splice(0, 4, '=HYPERLINK("x")', '007', 'Café; "crème"', 'fails');
  const rows = answers.map((answer, index) => `${index};"${answer.replaceAll('"', '""')}"`);
  writeFileSync(join(cwd, 'tasks.csv'), Buffer.from(['My list', '', 'No;Thing', ...rows, ';', ''].join('\r\n'), 'latin1'));
  await lanes.ok(['budget', '512M']);

  const agent = 'inside:curl -so /dev/null "https://site.test/once/${LANES_TASK%% *}" && test "${LANES_TASK#* }" != fails && echo "${LANES_TASK#* }"';
  const args = ['run', '{no} {thing}', '--tasks', 'tasks.csv', '--agent', agent, '--out', 'twenty', '--json', ...SITE];
  const { status, stdout } = await lanes.run(args, { cwd, timeout: 600_000 });
  const events = eventsOf(stdout);
  assert.equal(status, 1);
  assert.deepEqual([events[0].type, events[0].tasks, events.at(-1).done, events.at(-1).failed], ['start', 20, 19, 1]);

  assert.deepEqual(answers.map((_, index) => site.requestsFor(`/once/${index}`).length), Array(20).fill(1));
  const running = new Set();
  for (const { lane, outcome } of events.filter(({ type }) => type === 'task')) {
    if (outcome === 'running') running.add(lane);
    else running.delete(lane);
    assert.ok(running.size <= 4, 'more lanes ran than the budget holds');
  }

  const [header, ...results] = readCsv(join(cwd, 'twenty/results.csv'));
  assert.deepEqual(header.slice(0, 4), ['No', 'Thing', 'outcome', 'answer']);
  assert.deepEqual(results.map((row) => row[2]), answers.map((answer) => (answer === 'fails' ? 'failed' : 'done')));
  assert.deepEqual(results.slice(0, 3).map((row) => row[3]), [`'=HYPERLINK("x")`, "'007", 'Café; "crème"']);
  assert.deepEqual(readResults('twenty').slice(4).map(({ answer }) => answer), answers.slice(4));
  assert.deepEqual(await lanes.json(['list']), []);
});

test('bad input is refused before any lane starts', async () => {
  writeFileSync(join(cwd, 'broken.csv'), 'task,n\nfine,1\n"open,2\n');
  const good = script('good.jsonl', [{ answer: 'ok' }]);
  const cases = [
    [2, /broken\.csv: Line 3/, '--tasks', 'broken.csv', ...good],
    [2, /missing\.csv/, '--tasks', 'missing.csv', ...good],
    [2, /--agent/, 'task'],
    [2, /not an agent/, 'task', '--agent', 'claude'],
    [2, /bad\.jsonl: Line 2.*clik/, ...script('bad.jsonl', [{ say: 'hi' }, { tool: 'clik' }])],
    [2, /--max-steps/, ...good, '--max-steps', '0'],
    [2, /--on-ask/, ...good, '--on-ask', 'allow'],
    [2, /nonesuch/, ...good, '--policy', 'nonesuch'],
    [2, /cannot be saved/, ...good, ...SHELL, '--out', 'broken.csv/results'],
    [2, /no run called/, '--continue', '../..'],
    [2, /takes only/, '--continue', 'abc', ...good],
    [2, /--base-url/, 'task', '--agent', 'compatible:m', '--base-url', '127.0.0.1:1'],
    [2, /needs a task/, '--agent', 'compatible:m', '--base-url', 'http://127.0.0.1:1'],
    [4, /ANTHROPIC_API_KEY/, 'task', '--agent', 'anthropic:m', '--base-url', 'http://127.0.0.1:1'],
    [4, /budget/, ...good, '--memory', '2G'],
  ];
  for (const [code, message, ...args] of cases) {
    const { status, stdout, stderr } = await lanes.run(['run', ...args], { cwd });
    assert.match(stderr, message);
    assert.deepEqual([status, stdout, stderr.split('\n').length], [code, '', 2], stderr);
  }
  assert.deepEqual(await lanes.json(['list']), []);
});

for (const [victim, signal] of [['command', 'SIGINT'], ['command', 'SIGKILL'], ['daemon', 'SIGKILL']]) {
  test(`after ${signal} to the ${victim}, a run goes on without repeating a write`, async () => {
    const base = `/${victim}-${signal}`;
    const count = (path) => site.requestsFor(base + path).length;
    const url = `https://site.test${base}`;
    const tasks = [`curl -s ${url}/quick`, `curl -s -d a=1 ${url}/note ${url}/writer`, `curl -s ${url}/reader`];
    const out = base.slice(1);
    held.add(`${base}/writer`).add(`${base}/reader`);

    const run = lanes.start(['run', '--tasks', '-', '--agent', 'inside:eval "$LANES_TASK"', '--out', out, '--json', ...SITE], { cwd });
    run.child.stdin.end(tasks.join('\n'));
    await waitFor('two tasks at work and one done', () => count('/writer') && count('/reader') && readResults(out)[0].outcome === 'done');
    process.kill(victim === 'daemon' ? lanes.daemonPid() : run.child.pid, signal);
    const ending = await run.done;
    assert.deepEqual([ending.status, ending.signal], victim === 'daemon' ? [1, null] : [null, signal]);
    if (signal === 'SIGINT') assert.deepEqual(await lanes.json(['list']), []);
    await noLanesLeft();

    held.clear();
    const id = eventsOf(run.stdout)[0].run;
    const { status, stderr } = await lanes.run(['run', '--continue', id]);
    assert.equal(status, 1, stderr);
    assert.match(stderr, new RegExp(`had sent POST ${url}/note[^]*--redo-uncertain`));
    assert.deepEqual(readResults(out).map(({ outcome }) => outcome), ['done', 'uncertain', 'done']);
    assert.deepEqual([count('/quick'), count('/note'), count('/reader')], [1, 1, 2]);
    if (signal !== 'SIGINT') return;

    await lanes.ok(['run', '--continue', id, '--redo-uncertain']);
    assert.deepEqual([count('/quick'), count('/note'), count('/reader')], [1, 2, 2]);
    assert.deepEqual(readdirSync(join(cwd, out)).sort(), ['results.csv', 'results.jsonl']);
  });
}

test('continuing an older run keeps a newer run’s results', async () => {
  const run = async (agent) => eventsOf((await lanes.run(['run', '--agent', agent, '--out', 'both', '--json', ...SHELL], { cwd })).stdout)[0].run;
  const older = await run('inside:false');
  await run('inside:echo newer');
  await lanes.run(['run', '--continue', older]);

  const kept = readdirSync(join(cwd, 'both')).filter((name) => name.endsWith('.jsonl'));
  assert.ok(kept.some((name) => JSON.parse(readFileSync(join(cwd, 'both', name), 'utf8')).answer === 'newer'));
});

test('a task that is stopped after a takeover is uncertain', async () => {
  const run = lanes.start(['run', '--agent', 'inside:sleep 1000', '--json', ...SHELL], { cwd });
  const { name } = await waitFor('the agent', async () => (await lanes.json(['list'])).find(({ activity }) => /sleep/.test(activity)));
  new Lane(lanes, name).takeOverAndLeave();
  await lanes.ok(['stop', name]);
  assert.equal(eventsOf((await run.done).stdout).findLast(({ type }) => type === 'task').outcome, 'uncertain');
  await noLanesLeft();
});

test('a command gets the asker’s folder and variables, and leaves no process behind', async () => {
  const call = `curl -s -H "Authorization: Bearer $LANES_TOKEN" -H 'Content-Type: application/json' -d '{"command": "hostname"}' "$LANES_URL/v1/tools/shell"`;
  const agent = `command:sleep 1000 & echo "$GREETING $LANES_TASK $PWD"; ${call}`;
  const answer = await lanes.ok(['run', '$(id)', '--agent', agent, ...SHELL], { cwd, env: { GREETING: 'hello' } });
  assert.ok(answer.startsWith(`hello $(id) ${cwd}\n`), answer);
  assert.match(answer, /stdout\\":\\"lane\\\\n/);
  await waitFor('the command’s children to end', () => !lanes.processes().some(({ name }) => name === 'sleep'));
});

test('a command that runs out of time is ended', async () => {
  const { status, stderr } = await lanes.run(['run', '--agent', 'command:sleep 1000', '--max-time', '1s', ...SHELL]);
  assert.equal(status, 5);
  assert.match(stderr, /--max-time/);
  assert.ok(!lanes.processes().some(({ name }) => name === 'sleep'));
});

test('an agent in the lane reaches its provider with a key that it never sees', async () => {
  const provider = await startServer(({ headers }) => `you sent ${headers['x-api-key']}`);
  const agent = 'inside:curl -s -H "x-api-key: $ANTHROPIC_API_KEY" -d {} "$ANTHROPIC_BASE_URL/v1/messages"; env';
  const args = ['run', 'task', '--agent', agent, '--base-url', `http://127.0.0.1:${provider.port}`, '--on-ask', 'deny', ...SHELL];
  const answer = await lanes.ok(args, { env: { ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: 'another-key' } });
  assert.deepEqual(provider.requests.map(({ method, headers }) => [method, headers['x-api-key']]), [['POST', KEY]]);
  assert.match(answer, /^ANTHROPIC_API_KEY=lanes-secret-ANTHROPIC_API_KEY$/m);
  assert.doesNotMatch(answer, new RegExp(`${KEY}|OPENAI`));

  const runs = join(lanes.stateFolder, 'runs');
  for (const file of readdirSync(runs, { recursive: true }).filter((name) => name.includes('.json')))
    assert.ok(!readFileSync(join(runs, file), 'utf8').includes(KEY), file);
});

test('with --on-ask deny nobody is asked, and the exit code says so', async () => {
  const agent = script('asks.jsonl', [{ tool: 'request_approval', arguments: { action: 'Buy {task}' } }]);
  const { status, stderr } = await lanes.run(['run', 'tea', ...agent, '--on-ask', 'deny', ...SHELL], { cwd });
  assert.equal(status, 3, stderr);
});

test('--out saves downloads and spares earlier results, and --keep keeps the lane', async () => {
  mkdirSync(join(cwd, 'kept'));
  writeFileSync(join(cwd, 'kept/results.csv'), 'earlier');
  writeFileSync(join(cwd, 'policy.json'), JSON.stringify({ version: 1, extends: 'ask', actions: { run_download: 'allow' } }));
  const command = 'cd Downloads && echo {task} > report.txt && ln -s /etc/passwd link';
  const agent = script('saves.jsonl', [{ tool: 'shell', arguments: { command }, expect: '"exit_code":0' }, { answer: 'Saved {task}.' }]);
  assert.equal(await lanes.ok(['run', 'tea', ...agent, '--out', 'kept', '--keep', '--policy', './policy.json', '--on-ask', 'deny', ...SHELL], { cwd }), 'Saved tea.');

  const [{ lane, downloads }] = readResults('kept');
  assert.deepEqual(downloads, [`downloads/${lane}/report.txt`]);
  assert.equal(readFileSync(join(cwd, 'kept', downloads[0]), 'utf8'), 'tea\n');
  assert.ok(!existsSync(join(cwd, 'kept/downloads', lane, 'link')));
  assert.equal(readFileSync(join(cwd, 'kept/results-1.csv'), 'utf8'), 'earlier');
  assert.deepEqual((await lanes.json(['list'])).map(({ phase, result }) => [phase, result]), [['running', 'Saved tea.']]);
  await lanes.ok(['rm', lane]);
});
