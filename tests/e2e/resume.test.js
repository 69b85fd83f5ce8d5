// After a crash of the daemon, a model or a script goes on in its lane and repeats nothing in doubt.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Instance, scratchFolder, startServer, waitFor } from './harness/index.js';
import { startModel } from './models/index.js';

const lanes = new Instance();
const cwd = scratchFolder();
const model = await startModel('anthropic');

/** It never answers under /slow. */
const site = await startServer(({ path }) => (path.startsWith('/slow') ? undefined : 'ok'));
const SITE = ['--kind', 'shell', ...site.allow('site.test')];

/** @param {string} command */
const shell = (command) => ({ actions: [{ tool: 'shell', args: { command } }] });

/** @param {string} name @param {object[]} steps */
function script(name, steps) {
  writeFileSync(join(cwd, name), steps.map((step) => JSON.stringify(step)).join('\n'));
  return ['--agent', `script:${name}`];
}

/** Kills the daemon under a run once `isTime`. @returns {Promise<string>} the run's id */
async function crashRun(args, isTime) {
  const run = lanes.start(['run', '--json', ...args, ...SITE], { cwd, env: model.env });
  await waitFor('the moment of the crash', isTime);
  await lanes.stopDaemon();
  assert.equal((await run.done).status, 1);
  return JSON.parse(run.stdout.split('\n')[0]).run;
}

/** @param {string} id @returns {Promise<any>} the task as it ended */
async function continueRun(id) {
  const { stdout } = await lanes.run(['run', '--continue', id, '--json'], { env: model.env });
  return stdout.trimEnd().split('\n').map((line) => JSON.parse(line)).findLast(({ type }) => type === 'task');
}

test('a model goes on in its lane, and is refused the action whose outcome is unknown', async () => {
  const order = shell('curl -s -d a=1 https://site.test/slow/model');
  const heard = model.expect('Order it.', [shell('echo mine > mark'), order, order, shell('cat mark'), { text: 'Checked.' }]);
  const id = await crashRun(['Order it.', ...model.flags], () => site.requestsFor('/slow/model').length);
  assert.match((await lanes.json(['list']))[0].activity, new RegExp(`--continue ${id}`));

  const { outcome, answer, steps } = await continueRun(id);
  assert.deepEqual([outcome, answer, steps, model.violations], ['done', 'Checked.', 5, []]);
  assert.match(heard[2].text, /echo mine.*-> done[^]*slow\/model.*-> outcome unknown/);
  assert.match(heard[3].text, /Not executed/);
  assert.match(heard[4].text, /mine/);
  assert.equal(site.requestsFor('/slow/model').length, 1);
  assert.deepEqual(await lanes.json(['list']), []);
});

test('a script that was in the middle of a write ends as uncertain', async () => {
  const agent = script('doubt.jsonl', [{ tool: 'shell', arguments: { command: 'curl -s -d a=1 https://site.test/slow/script' } }]);
  const id = await crashRun(agent, () => site.requestsFor('/slow/script').length);
  assert.equal((await continueRun(id)).outcome, 'uncertain');
  assert.equal(site.requestsFor('/slow/script').length, 1);
  assert.deepEqual(await lanes.json(['list']), []);
});

test('a run that no command follows resumes by itself, at the step that it had reached', async () => {
  const agent = script('steps.jsonl', [
    { tool: 'shell', arguments: { command: 'curl -s -d a=1 https://site.test/once; echo mine > mark' } },
    { tool: 'ask_human', arguments: { question: 'Go on?' } },
    { tool: 'shell', arguments: { command: 'curl -s https://site.test/$(cat mark)' } },
  ]);
  const stopped = lanes.start(['run', '--json', ...script('none.jsonl', [{ answer: '' }]), ...SITE], { cwd });
  const id = JSON.parse((await stopped.done).stdout.split('\n')[0]).run;
  const plan = readFileSync(join(lanes.stateFolder, 'runs', id, 'plan.json'), 'utf8').replace('script:none.jsonl', agent[1]);
  const peer = [`--peer=unix:path=${lanes.runtimeFolder}/owner`, '--print-reply', '/io/github/agentlanes/Lanes/Fleet'];
  execFileSync('dbus-send', [...peer, 'io.github.agentlanes.Lanes.Runs.Start', `string:${plan}`, 'array:string:', 'boolean:false']);

  await lanes.waitForApproval();
  await lanes.stopDaemon();
  const question = await lanes.waitForApproval();
  assert.equal((await lanes.json(['list']))[0].outcome, 'running');
  await lanes.ok(['answer', question.id, 'Yes']);
  await site.waitForRequest('/mine');
  assert.equal(site.requestsFor('/once').length, 1);
  await waitFor('its lane to go', async () => (await lanes.json(['list'])).length === 0);
});
