// Requests that are held for the person, and the commands that answer them.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Instance, PATIENCE, pendingId, startServer, textOf, waitFor } from './harness/index.js';

const lanes = new Instance();
const site = await startServer();
const hostSite = await startServer();
const others = ['allowed', 'denied', 'kept', 'unanswered', 'withdrawn'].map((name) => `${name}.test`);
const [lane, patient] = await Promise.all([
  lanes.newLane([...site.allow('home.test'), ...site.map(...others), '--allow', `localhost:${hostSite.port}`]),
  lanes.newLane(site.map('slow.test')),
]);

/** @param {string} host */
const arrivals = (host) => site.requests.filter((request) => request.host === host && request.path === '/x');
/** @param {string} [kind] the class */
const nextApproval = (kind = 'destination') => lanes.waitForApproval((one) => one.lane === lane.name && one.class === kind);
const noApprovals = () => waitFor('the question to go', async () => !(await lanes.approvals()).some((one) => one.lane === lane.name));

// Begun now and finished by the last case, so that the others run while its time passes.
const client = await lanes.connectMcp(['--lane', patient.name]);
const progress = [];
const slowCall = client.callTool({ name: 'navigate', arguments: { url: 'https://slow.test/x' } }, undefined, {
  onprogress: (notice) => progress.push(notice),
});
const slowCommand = patient.call('ask_human', { question: 'Are you there?' });

test('an allowed site and an allowed port of the host ask nothing', async () => {
  await lane.act('navigate', { url: 'https://home.test/x' });
  await lane.act('navigate', { url: `http://localhost:${hostSite.port}/x` });
  assert.deepEqual([arrivals('home.test').length, hostSite.requestsFor('/x').length], [1, 1]);
  assert.ok(!(await lane.log()).some(({ type }) => type === 'approval'));
});

test('another site is held, shown, and reached once after y', async () => {
  const call = lane.call('navigate', { url: 'https://allowed.test/x' });
  const approval = await nextApproval();
  assert.equal(approval.url, 'https://allowed.test/x');
  assert.match(approval.summary, /allowed\.test/);
  assert.match(await lanes.ok(['approvals']), new RegExp(`^${approval.id} .*allowed\\.test`, 'm'));
  assert.deepEqual(arrivals('allowed.test'), []);

  assert.match(await lanes.approve(approval.id), /https:\/\/allowed\.test\/x/);
  assert.equal((await call).status, 0);
  assert.equal(arrivals('allowed.test').length, 1);
  assert.equal((await lanes.run(['deny', approval.id])).status, 2, 'a question ends once');
});

test('a denied request is never sent, and the agent reads the note', async () => {
  const call = lane.call('navigate', { url: 'https://denied.test/x' });
  await lanes.deny((await nextApproval()).id, 'Use the Ñandú mirror');

  const { status, text } = await call;
  assert.equal(status, 3);
  assert.match(text, /Use the Ñandú mirror/);
  assert.deepEqual(arrivals('denied.test'), []);
});

test('only y at a terminal approves', async () => {
  const call = lane.call('shell', { command: 'curl -s https://unanswered.test/x' });
  const { id } = await nextApproval();

  const piped = await lanes.run(['approve', id], { input: 'y\n' });
  assert.equal(piped.status, 3);
  assert.match(piped.stderr, /terminal/);
  assert.equal((await lanes.run(['answer', id, 'y'])).status, 2);
  for (const keys of ['n\n', '\n', 'yellow\n', '\x04']) {
    const terminal = lanes.startInTerminal(['approve', id]);
    await terminal.waitForOutput(/\[y\/N\]/);
    terminal.child.stdin.write(keys);
    assert.equal((await terminal.done).status, 3);
  }

  await lanes.deny(id);
  await call;
  assert.deepEqual(arrivals('unanswered.test'), []);
});

test('an approval for the lane is not asked for again', async () => {
  const call = lane.shell('curl -sf https://kept.test/x && curl -sf https://kept.test/x');
  await lanes.approve((await nextApproval()).id, 'lane');
  assert.equal((await call).exit_code, 0);
  assert.equal(arrivals('kept.test').length, 2);
});

test('a request that its sender gives up is withdrawn, also from an open prompt', async () => {
  await lane.shell('echo $$ > /tmp/sender; exec curl -s https://withdrawn.test/x', { background: true });
  const terminal = lanes.startInTerminal(['approve', (await nextApproval()).id]);
  await terminal.waitForOutput(/\[y\/N\]/);
  await lane.shell('kill $(cat /tmp/sender)');

  const { status, stdout } = await terminal.done;
  assert.equal(status, 1);
  assert.match(stdout, /no longer waiting/);
  await noApprovals();
  assert.deepEqual(arrivals('withdrawn.test'), []);
});

test('the agent’s question gets the person’s answer', async () => {
  const call = lane.act('ask_human', { question: 'Which colour?' });
  const { id, untrusted } = await nextApproval('help');
  assert.equal(untrusted, 'Which colour?');
  await lanes.ok(['answer', id, 'Зелёный']);
  assert.match((await call).text, /Зелёный/);
});

test('the agent’s words cannot pass for ours on the terminal', async () => {
  const call = lane.call('request_approval', { action: 'Tidy up\x1b[2J\nRequest  Nothing much\rLane  other' });
  const shown = await lanes.approve((await nextApproval('request')).id);
  assert.equal((await call).status, 0);
  assert.doesNotMatch(shown, /\x1b|\r(?!\n)/);
  assert.equal(shown.match(/^Request /gm).length, 1);
});

test('interrupting a call withdraws its question', async () => {
  const command = lanes.start(['call', lane.name, 'ask_human', '{"question": "Still there?"}']);
  await nextApproval('help');
  command.kill('SIGINT');
  assert.equal((await command.done).signal, 'SIGINT');
  await noApprovals();
});

test('a call that waits sends progress, and gets a pending id before the client’s time-out', async () => {
  const pending = pendingId(textOf(await slowCall));
  assert.ok(pending);
  assert.ok(progress.length > 0);
  assert.deepEqual(arrivals('slow.test'), []);

  await lanes.approve((await lanes.waitForApproval(({ host }) => host === 'slow.test')).id);
  const result = await client.callTool({ name: 'wait', arguments: { pending } }, undefined, { timeout: PATIENCE });
  assert.match(textOf(result), /https:\/\/slow\.test\/x/);
  assert.equal(arrivals('slow.test').length, 1);
});

test('“lanes call” exits with 5 and a pending id that a later call collects', async () => {
  const { status, text } = await slowCommand;
  assert.equal(status, 5);
  await lanes.ok(['answer', (await lanes.waitForApproval((one) => one.class === 'help')).id, 'At last']);
  assert.match((await patient.act('wait', { pending: pendingId(text) })).text, /At last/);
});
