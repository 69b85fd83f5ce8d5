// One run over this computer, an SSH host and the cluster; and links that break for half a minute.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { Instance, Lane, page, scratchFolder, startServer, waitFor } from '../e2e/harness/index.js';
import { SshHost } from '../e2e/harness/ssh-host.js';
import { Namespace, enforcePolicies } from './cluster.js';

const CUT_MS = 30_000;

const namespace = await Namespace.create();
const host = await SshHost.start();
const lanes = new Instance();
const cwd = scratchFolder();
const site = await startServer(({ path }) =>
  path === '/'
    ? page(`<button style="position:fixed;inset:0;width:100%" onclick="fetch('/count/' + location.search.slice(1) + '/' + ++window.n)">Count</button><script>n = 0</script>`)
    : page('<input autofocus oninput="fetch(`/typed${location.search}=${this.value}`)">'),
);
await enforcePolicies(true);
await host.addTo(lanes, 'tower');
await namespace.addTo(lanes, 'cluster');

/** @param {string} name @param {[string, object][]} steps @returns {string[]} the flags that run them */
function script(name, steps) {
  writeFileSync(join(cwd, name), steps.map(([tool, args]) => JSON.stringify({ tool, arguments: args })).join('\n'));
  return ['--agent', `script:${name}`];
}

test('one run spreads twelve tasks over three places, with approvals and a takeover on each', async () => {
  await lanes.ok(['budget', '4G']);
  await lanes.ok(['host', 'budget', 'tower', '4G']);
  writeFileSync(join(cwd, 'tasks.txt'), Array.from({ length: 12 }, (_, index) => `Task ${index}`).join('\n'));
  const agent = script('spread.jsonl', [
    ['navigate', { url: 'https://form.test/form' }],
    ['ask_human', { question: 'Sign in, please.' }],
  ]);
  const run = lanes.start(['run', '--tasks', 'tasks.txt', ...agent, '--on', 'any', '--memory', '1G', '--size', '640x480', '--json', ...site.map('form.test')], { cwd });

  await waitFor('twelve lanes to be placed', async () => (await lanes.json(['list'])).filter(({ phase }) => phase !== 'queued').length === 12);
  const places = new Map((await lanes.json(['list'])).map(({ name, host: place }) => [name, place ?? 'here']));
  assert.deepEqual([...places.values()].sort(), ['cluster', 'here', 'tower'].flatMap((place) => Array(4).fill(place)));

  const typedOn = new Set();
  for (let answered = 0; answered < 24; answered++) {
    const { id, lane, class: kind } = await lanes.waitForApproval();
    const place = places.get(lane);
    if (kind !== 'help') await lanes.approve(id, 'lane');
    else if (typedOn.has(place)) await lanes.ok(['answer', id, 'No need.']);
    else {
      const person = await new Lane(lanes, lane).takeOverAndType(place);
      await site.waitForRequest(({ path }) => path === `/typed=${place}`);
      await person.handBack();
      typedOn.add(place);
    }
  }

  const { status, stdout } = await run.done;
  assert.equal(JSON.parse(stdout.trimEnd().split('\n').at(-1)).done, 12, stdout);
  assert.equal(status, 0);
  assert.equal(typedOn.size, 3);
  assert.equal(site.requestsFor('/form').length, 12);
  assert.deepEqual(namespace.list('pods,networkpolicies'), []);
});

for (const [place, link] of [['tower', host.link], ['cluster', namespace.link]])
  test(`cutting the link to the ${place} for 30 s in a task loses nothing and repeats no action`, async () => {
    const numbers = [1, 2, 3, 4, 5, 6];
    const counts = () => site.requests.filter(({ path }) => path.startsWith(`/count/${place}/`)).map(({ path }) => Number(path.split('/').at(-1)));
    const agent = script('count.jsonl', [
      ['navigate', { url: `https://count.test/?${place}` }],
      ...numbers.flatMap((number) => [['click', { x: 300, y: 300 }], ['shell', { command: `echo ${number} >>~/steps`, timeout: 20 }]]),
      ['shell', { command: `curl -s "https://count.test/steps/${place}/$(paste -sd , ~/steps)"` }],
    ]);
    const run = lanes.start(['run', 'Count', ...agent, '--on', place, '--size', '640x480', ...site.allow('count.test')], { cwd });

    await site.waitForRequest(({ path }) => path === `/count/${place}/2`);
    await link.cut();
    await Promise.all([sleep(CUT_MS), waitFor('the lane to show it', async () => (await lanes.json(['list']))[0].disconnected)]);
    assert.ok(counts().length < numbers.length);
    await link.mend();

    const { status, stdout, stderr } = await run.done;
    assert.equal(status, 0, stdout + stderr);
    assert.deepEqual(counts(), numbers);
    assert.equal(site.requestsFor(`/steps/${place}/${numbers}`).length, 1);
  });
