// Each provider's loop does a real task in a real browser, against a mock that gives it trouble.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Instance, page, startServer } from './harness/index.js';
import { DIALECTS, KEY, RETRY_AFTER_MS, sizeOf, startModel } from './models/index.js';
import { checkTypes, compareWithSdk } from './models/sdks.js';

const TEXT = 'Grüße 東京 <&>';
const HAS_SAFETY_CHECKS = ['openai', 'gemini'];

// Bands from the top of the page, each so tall that the height of the toolbar does not matter.
const FORM = page(`<body style="margin:0"><form action="/saved">
  <style>input, button { display: block; box-sizing: border-box; width: 100%; height: 220px; margin: 0 }</style>
  <input name="text" value="old words">
  <input name="level" type="range" value="0" max="1" style="appearance:none">
  <button>Save</button><input type="hidden" name="notches" value="0"></form>
  <script>addEventListener('wheel', (e) => { e.preventDefault(); document.forms[0].notches.value -= e.wheelDeltaY / 120 }, { passive: false })</script>`);

const lanes = new Instance();
const site = await startServer(({ path }) => (path === '/' ? FORM : page('Saved')));
const models = await Promise.all(Object.keys(DIALECTS).map(startModel));

/** @param {string} output @returns {any[]} */
const eventsOf = (output) => output.trimEnd().split('\n').map((line) => JSON.parse(line));

for (const model of models) {
  test(`${model.name} fills in a form, and no fault repeats an action`, async () => {
    const host = `${model.name}.test`;
    const checked = HAS_SAFETY_CHECKS.includes(model.name);
    const saves = () => site.requestsFor('/saved').filter((request) => request.host === host);
    const heard = model.expect('Fill in the form.', [
      { status: 429 },
      { actions: [{ tool: 'navigate', args: { url: `https://${host}/` } }], text: 'I will open it.' },
      { actions: [{ click: [600, 200] }, { keys: ['ctrl', 'a'] }, { type: TEXT }] },
      { status: 500 },
      { broken: 'connection' },
      { broken: 'json' },
      { actions: [{ type: 'CUT OFF' }], cutOff: true },
      { actions: [{ unknown: true }, { type: 'AFTER A FAILURE' }] },
      { actions: [{ drag: [100, 420, 1200, 420] }, { scroll: [600, 200, 3] }] },
      { actions: [{ click: [600, 640] }], check: checked ? 'This page looks odd.' : undefined },
      { text: 'It is saved.' },
    ]);

    const run = lanes.start(['run', 'Fill in the form.', '--json', ...model.flags, ...site.allow(host)], { env: model.env });
    if (checked) {
      await run.waitForOutput(/"type":"(approval|end)"/);
      const [approval] = await lanes.approvals();
      assert.equal(approval?.untrusted, 'This page looks odd.', run.stdout);
      assert.match(approval.detail, /^click /);
      assert.deepEqual([saves().length, heard.length], [0, 10]);
      await lanes.approve(approval.id);
    }
    const { status, stdout, stderr } = await run.done;
    assert.deepEqual(model.violations, []);
    assert.equal(status, 0, stdout + stderr);

    assert.deepEqual(saves().map(({ query }) => Object.fromEntries(query)), [{ text: TEXT, level: '1', notches: '3' }]);
    assert.deepEqual(sizeOf(heard[0].pictures[0]), [1280, 800]);
    assert.ok(heard[1].time - heard[0].time >= RETRY_AFTER_MS, 'Retry-After was not kept');
    assert.match(heard[8].text, /teleport/);

    const task = eventsOf(stdout).findLast(({ type }) => type === 'task');
    const replies = model.exchanges.length;
    assert.deepEqual(
      [task.outcome, task.answer, task.input_tokens, task.cached_tokens, task.output_tokens],
      ['done', 'It is saved.', 1000 * replies, 600 * replies, 50 * replies],
    );
    const log = await lanes.ok(['log', task.lane, '--json']);
    assert.match(log, /I will open it/);
    assert.ok(!log.includes(KEY) && !log.includes('Private musing'));
  });

  test(`${model.name}: a refusal or a bad key ends its own task, and says why`, async () => {
    model.expect('Be refused.', [{ refusal: 'PROHIBITED_CONTENT' }]);
    model.expect('Be turned away.', [{ status: 401 }]);
    const input = 'Be refused.\nBe turned away.\n';
    const { status, stdout } = await lanes.run(['run', '--tasks', '-', '--kind', 'shell', ...model.flags], { env: model.env, input });
    assert.deepEqual(model.violations, []);
    assert.equal(status, 1);
    assert.match(stdout, /^task-1-\w+ {2}failed {2}The model refused.*PROHIBITED_CONTENT/m);
    assert.match(stdout, new RegExp(`^task-2-\\w+ {2}unavailable .*Check ${model.dialect.keyVariable}`, 'm'));
    assert.ok(!stdout.includes(KEY));
  });

  test(`${model.name}: the vendor’s SDK sends the same request`, () => compareWithSdk(model));
}

test('every request and reply fits the vendors’ types', () => {
  assert.equal(checkTypes(models), '');

  const [{ name, exchanges: [{ body, reply }] }] = models;
  assert.match(checkTypes([{ name, exchanges: [{ body: { ...body, made_up: 1 }, reply }] }]), /made_up/);
});
