// The built-in loop under a person's hand and its own limits.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Instance, waitFor } from './harness/index.js';
import { RETRY_AFTER_MS, sizeOf, startModel } from './models/index.js';

const SHELL = ['--kind', 'shell'];

const lanes = new Instance();
const model = await startModel('anthropic');
const openai = await startModel('openai');

/** @param {string} command */
const shell = (command) => ({ actions: [{ tool: 'shell', args: { command } }] });

/** A step that the mock takes only once the test has called `release`. */
function gated() {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  return { step: () => released, release };
}

/** @param {string[]} args @param {typeof model} [which] */
async function startRun(args, which = model) {
  const run = lanes.start(['run', '--json', ...which.flags, ...args], { env: which.env });
  const [, lane] = await run.waitForOutput(/"lane":"([^"]+)"/);
  return { run, lane };
}

/** @param {import('./harness/index.js').Process} run @returns {Promise<any>} */
async function lastTask(run) {
  const { stdout } = await run.done;
  assert.deepEqual([...model.violations, ...openai.violations], []);
  return stdout.trimEnd().split('\n').map((line) => JSON.parse(line)).findLast(({ type }) => type === 'task');
}

test('a message reaches the model before its next action, and retry and stop work', async () => {
  const [thinking, first, second] = [gated(), gated(), gated()];
  const heard = model.expect('Be steered.', [thinking.step, shell('ls; touch mark'), first.step, shell('ls'), second.step]);
  const { run, lane } = await startRun(['Be steered.', ...SHELL]);

  await waitFor('the first request', () => heard.length === 1);
  await lanes.ok(['say', lane, 'Do not buy it.']);
  thinking.release(shell('touch bought'));
  await waitFor('the third request', () => heard.length === 3);
  assert.match(heard[1].text, /Not executed[^]*Do not buy it\./);
  assert.doesNotMatch(heard[2].text, /bought/);
  const [shown] = await lanes.json(['show', lane]);
  assert.deepEqual([shown.steps, shown.input_tokens, shown.output_tokens], [3, 2000, 100]);

  await lanes.ok(['retry', lane]);
  await waitFor('the task to start again', () => heard.length === 5);
  assert.equal(heard[3].length, 1);
  assert.doesNotMatch(heard[4].text, /mark/);

  await lanes.ok(['stop', lane]);
  assert.equal((await lastTask(run)).outcome, 'stopped');
  assert.equal((await run.done).status, 1);

  const again = model.expect('Be steered.', [{ text: 'Done at last.' }]);
  await lanes.ok(['retry', lane], { env: model.env });
  await waitFor('the retry to end', async () => again.length === 1 && (await lanes.json(['list'])).length === 0);
});

test('an agent that repeats itself is flagged, and a long task stays within bounds', async () => {
  const look = { actions: [{ tool: 'screenshot', args: {} }] };
  const heard = model.expect('Go in circles.', [{ ...look, text: 'The code is 4711.' }, ...Array(24).fill(look), { text: 'Enough.' }]);
  const { run } = await startRun(['Go in circles.', '--size', '1920x1080']);
  assert.equal((await lastTask(run)).answer, 'Enough.');

  assert.match(run.stdout, /"stuck":true/);
  assert.ok(heard.some(({ text }) => /nothing changed/.test(text)));
  assert.ok(Math.max(...heard.map(({ pictures }) => pictures.length)) <= 20);
  const [, fresh] = heard.filter(({ length }) => length === 1);
  assert.match(fresh.text, /The code is 4711/);
  const [width, height] = sizeOf(fresh.pictures[0]);
  assert.ok(Math.ceil(width / 28) * Math.ceil(height / 28) <= 1568 && width > 1400);
});

test('one lane’s 429 holds the other lanes back too', async () => {
  const other = gated();
  let refusedAt;
  const second = model.expect('Second.', [other.step, { text: 'ok' }]);
  model.expect('First.', [() => waitFor('both lanes', () => second.length).then(() => ((refusedAt = Date.now()), { status: 429 })), { text: 'ok' }]);
  const [a, b] = await Promise.all(['First.', 'Second.'].map((task) => startRun([task, ...SHELL])));

  await waitFor('the back-off', async () => /status 429/.test(await lanes.ok(['log', a.lane]).catch(() => '')));
  other.release(shell('true'));
  assert.deepEqual([(await lastTask(a.run)).outcome, (await lastTask(b.run)).outcome], ['done', 'done']);
  assert.ok(second[1].time - refusedAt >= RETRY_AFTER_MS);
});

for (const [flag, value] of [['--max-steps', '2'], ['--max-tokens', '2000']]) {
  test(`${flag} ends a task`, async () => {
    const heard = model.expect(flag.slice(2), Array(5).fill(shell('date +%N')));
    const task = await lastTask((await startRun([flag.slice(2), flag, value, ...SHELL])).run);
    assert.deepEqual([task.outcome, heard.length], ['failed', 2]);
    assert.ok(task.answer.includes(flag));
  });
}

test('a safety check that nobody confirms is never acknowledged, and nothing is run', async () => {
  const heard = openai.expect('Be careful.', [{ actions: [{ type: 'risky' }], check: 'Are you sure?' }, { text: 'Done.' }]);
  const { run, lane } = await startRun(['Be careful.', '--on-ask', 'deny', ...SHELL], openai);
  assert.deepEqual([(await lastTask(run)).outcome, (await run.done).status, heard.length], ['denied', 3, 1]);
  assert.deepEqual((await lanes.json(['log', lane])).filter(({ type }) => type === 'action'), []);
});
