// What people expect of a desktop lane: it trusts the gate, reaches a dev server, and recovers.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { createServer } from 'vite';

import { Instance, Owner, TIER, childrenOf, freePort, nameOf, page, scratchFolder, startServer, waitFor } from './harness/index.js';

const CANVASES = `<script>
  for (let i = 0; i < 12; i++) {
    const canvas = document.documentElement.appendChild(document.createElement('canvas'));
    Object.assign(canvas, { width: 2000, height: 2000, style: 'width: 90px' }).getContext('2d').fillRect(0, 0, 2000, 2000);
  }</script><p>Drawn</p>`;
const HELD = `<script>
  for (const type of ['keydown', 'keyup', 'mousedown', 'mouseup'])
    addEventListener(type, (event) => (event.preventDefault(), fetch('/' + type)));
  </script><p>Listening</p>`;
const PAGES = { '/canvases': page(CANVASES), '/held': page(HELD) };
const site = await startServer(({ path }) => PAGES[path] ?? 'trusted');
const port = await freePort();
const lanes = new Instance();
const lane = await lanes.newLane([...site.allow('site.test'), '--allow', `localhost:${port}`]);

/** @param {string} words */
const waitForWords = (words) => waitFor(`“${words}”`, async () => (await lane.call('read_screen')).text.includes(`"${words}"`));

/** @param {string} url */
const open = (url) => lane.act('navigate', { url, screenshot: false, settle: false });

test('curl, git, Python and Node trust the gate', async () => {
  const node = `
    const { hostname, port } = new URL(process.env.https_proxy);
    http.request({ hostname, port, method: 'CONNECT', path: 'site.test:443' }).end().on('connect', (_, socket) =>
      https.get('https://site.test/', { socket }, (response) => response.pipe(process.stdout).on('error', () => {}) && response.on('end', () => socket.destroy())))`;
  for (const command of [
    'curl -sS https://site.test/',
    `python3 -c 'import urllib.request as r; print(r.urlopen("https://site.test/").read().decode(), end="")'`,
    `node -e "${node}"`,
  ])
    assert.deepEqual(await lane.shell(command), { exit_code: 0, stdout: 'trusted', stderr: '' });

  await lane.shell('git ls-remote https://site.test/repo');
  assert.ok(site.requestsFor('/repo/info/refs')[0].secure);
});

test('Vite on the host’s ::1 reloads the page, also after a restart', async (t) => {
  const root = scratchFolder();
  const say = (/** @type {string} */ words) => writeFileSync(join(root, 'main.js'), `document.body.textContent = '${words}';`);
  const serve = async () => (await createServer({ root, configFile: false, logLevel: 'silent', server: { host: '::1', port, strictPort: true } })).listen();
  writeFileSync(join(root, 'index.html'), page('<body><script type=module src=/main.js></script>'));
  say('first');

  let vite = await serve();
  t.after(() => vite.close());
  await open(`http://localhost:${port}/`);
  await waitForWords('first');
  await waitFor('the reload socket', () => vite.ws.clients.size > 0);
  say('edited');
  await waitForWords('edited');
  await waitFor('the reload socket', () => vite.ws.clients.size > 0);
  assert.ok((await lane.act('move', { x: 5, y: 300 })).image);

  await vite.close();
  say('restarted');
  vite = await serve();
  await waitForWords('restarted');
  assert.match((await lane.shell(`curl -sS localhost:${port}/main.js`)).stdout, /restarted/);
});

test('a server inside the lane is reached there', async () => {
  await lane.shell('mkdir www; echo inside >www/index.html; cd www; exec python3 -m http.server 8000', { background: true });
  await waitFor('the server', async () => (await lane.shell('curl -s localhost:8000')).stdout === 'inside\n');
  await open('http://localhost:8000/');
  await waitForWords('inside');
});

test('large canvases do not crash the tab', async () => {
  await lane.act('navigate', { url: 'https://site.test/canvases' });
  await waitForWords('Drawn');
});

test('a hand-back that is replayed after the next takeover leaves the person in control', async () => {
  const person = await lane.takeOverAndType('x');
  const first = person.lease;
  await person.handBack();
  await person.takeOver();
  await assert.rejects(person.handBack(first), /takeover/);
  assert.equal((await lane.show()).control, 'human');
  await person.handBack();
  assert.equal((await lane.show()).control, 'agent');
});

test('a key and a button that the person holds are released when they look away, hand back or leave', async () => {
  const ALT = 0xffe9;
  await open('https://site.test/held');
  await waitForWords('Listening');
  await lane.act('click', { x: 400, y: 400, screenshot: false });
  await site.waitForRequest('/mouseup');

  const person = new Owner(lane);
  const leave = () => person.leave().then(() => waitFor('the pause', async () => (await lane.show()).control === 'paused')).then(() => lanes.ok(['resume', lane.name]));
  for (const letGo of [() => person.call('ReleaseInput', 's', person.lease), () => person.handBack(), leave]) {
    site.requests.length = 0;
    if ((await lane.show()).control === 'agent') await person.takeOver();
    await person.call('SendPointer', 'siiu', person.lease, 400, 400, 1);
    await person.call('SendKey', 'sub', person.lease, ALT, true);
    await Promise.all(['/mousedown', '/keydown'].map((path) => site.waitForRequest(path)));
    assert.deepEqual([site.requestsFor('/mouseup'), site.requestsFor('/keyup')], [[], []]);
    await letGo();
    await Promise.all(['/mouseup', '/keyup'].map((path) => site.waitForRequest(path)));
  }
});

test('a viewer that connects again finds the same desktop', async () => {
  const programs = async () => (await lane.shell('pgrep -o "^X"; pgrep -o chromium')).stdout;
  const viewer = () => childrenOf(lanes.daemonPid()).find((pid) => nameOf(pid) === 'lanes-screen');
  const [before, first] = [await programs(), viewer()];
  assert.match(before, /^\d+\n\d+\n$/);

  process.kill(first, 'SIGKILL');
  await waitFor('another viewer', () => (viewer() ?? first) !== first);
  assert.ok((await lane.act('screenshot')).image);
  assert.equal(await programs(), before);
});

async function killXServer() {
  if (TIER !== 'vm') return lane.shell('pkill -9 -o Xtigervnc');

  // There it is root's.
  await lane.shell('setxkbmap -option terminate:ctrl_alt_bksp');
  await lane.act('key', { keys: 'ctrl+alt+BackSpace', screenshot: false, settle: false });
}

for (const [program, kill, notice] of [
  ['the browser', () => lane.shell('pkill -9 -o chromium'), /browser closed/],
  ['the X server', killXServer, /desktop crashed/],
])
  test(`the lane says that ${program} died, and recovers`, async () => {
    await kill();
    await waitFor('the notice', async () => (await lane.log()).some(({ summary }) => notice.test(summary)));
    assert.ok((await lane.act('navigate', { url: 'https://site.test/' })).image);
    await waitForWords('trusted');
  });
