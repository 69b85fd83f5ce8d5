// The real window on a real lane, driven with real input.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { Instance, Lane, Process, page, scratchFolder, startServer, waitFor } from '../e2e/harness/index.js';
import { Desktop } from './desktop.js';
import { walkByKeyboard } from './walk.js';

const CURSOR = '<svg xmlns="http://www.w3.org/2000/svg" width="21" height="13"><rect width="21" height="13"/></svg>';

// Reports every key and button, in order, with the text that the field then holds.
const RECORDER = page(`<textarea autofocus style="position: fixed; inset: 0; width: 100%; height: 100%;
    cursor: url('data:image/svg+xml,${encodeURIComponent(CURSOR)}') 3 5, auto"></textarea>
  <script>
    let sent = Promise.resolve();
    const tell = (what) => (sent = sent.then(() => fetch('/saw?' + new URLSearchParams({ what }))));
    for (const type of ['keydown', 'keyup', 'mousedown', 'mouseup'])
      addEventListener(type, (event) => {
        if (event.key === 'Alt') event.preventDefault();
        tell(type + ' ' + (event.key ?? event.button));
      });
    addEventListener('wheel', (event) => tell('wheel ' + Math.sign(event.deltaY)));
    addEventListener('input', (event) => tell('text ' + event.target.value));
    tell('ready');
  </script>`);
const HOSTILE = '<b>bold</b> &amp; \u202eevil\u0007\u001b[2J';
const LONG_AND_HOSTILE = HOSTILE.padEnd(10_000, 'x');
const UNSAFE = /[\u202e\u0007\u001b]/;
const TRAP = page(`<script>document.title = ${JSON.stringify(LONG_AND_HOSTILE)}</script>
  <button style="position: fixed; inset: 0; width: 100%">Buy now ${LONG_AND_HOSTILE.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</button>`);

const lanes = new Instance();
const site = await startServer(({ path, query }) => ({ '/record': RECORDER, '/trap': TRAP })[path] ?? page(`<body bgcolor="#${query.get('color')}">`));
const desktop = await Desktop.start(lanes);
const notifier = new Process('/usr/bin/python3', [fileURLToPath(new URL('notifications.py', import.meta.url))], { env: desktop.env });
await notifier.waitForOutput(/ready/);
await lanes.ok(['budget', '4G']);
await desktop.openWindow();
const lane = new Lane(lanes, 'first');

const notifications = () => notifier.stdout.trimEnd().split('\n').map((line) => JSON.parse(line));
const seen = () => site.requestsFor('/saw').map(({ query }) => query.get('what'));
/** @param {string} what */
const waitToSee = (what) => desktop.until(`the page to see “${what}”`, () => seen().includes(what));
/** @param {string} control */
const waitForControl = (control) => desktop.until(`control to be ${control}`, async () => (await lane.show()).control === control);
/** @param {string} host */
const reached = (host) => site.requests.filter((request) => request.host === host);

async function startRecording() {
  site.requests.length = 0;
  await lane.act('navigate', { url: 'https://site.test/record' });
  await waitToSee('ready');
  site.requests.length = 0;
}

async function focusScreen() {
  await desktop.click('image', 'Live Screen');
  await desktop.find('label', /^Press Ctrl\+Alt/);
}

/** Another program takes the focus. @returns {Promise<{other: Process, otherId: string}>} */
async function lookAway() {
  const other = new Process('xterm', ['-T', 'other', '-geometry', '9x2-0-0', '-e', 'cat'], { env: desktop.env });
  const otherId = await desktop.until('another window', async () => (await desktop.windowsNamed('other'))[0]);
  await desktop.xdotool('windowactivate', '--sync', otherId);
  return { other, otherId };
}

walkByKeyboard(desktop);

test('a thumbnail follows its screen', async () => {
  await lanes.newLane(['--name', lane.name, ...site.allow('site.test'), ...site.map('allowed.test', 'denied.test')]);
  const thumbnail = await desktop.find('image', 'Live Screen');
  for (const color of ['FF0000', '0000FF']) {
    await lane.act('navigate', { url: `https://site.test/?color=${color}` });
    await desktop.until(`the color ${color}`, async () => (await desktop.colorOf(thumbnail)) === color);
  }
});

test('a held HTTPS request reaches the server only after Allow', async () => {
  const call = lane.shell('curl -s https://allowed.test/held');
  await desktop.click('button', 'Review…');
  await desktop.find('label', 'allowed.test');
  await desktop.find('button', 'Allow Once');

  // Neither of these may decide anything.
  await desktop.xdotool('key', 'Return', 'Escape');
  await desktop.waitUntilGone('button', 'Allow Once');
  assert.equal((await lanes.approvals()).length, 1);
  assert.deepEqual(reached('allowed.test'), []);

  await desktop.click('button', 'Review first');
  await desktop.click('button', 'Allow Once');
  await call;
  assert.deepEqual(reached('allowed.test').map(({ path, secure }) => [path, secure]), [['/held', true]]);
  await desktop.waitUntilGone('button', 'Allow Once');
});

test('hostile words stay harmless text, and a request for help can be answered', async () => {
  const call = lane.finish('ask_human', { question: HOSTILE + 'x'.repeat(900) });
  await desktop.click('button', 'Answer…');
  await desktop.find('button', 'Answer');
  const texts = (await desktop.widgets()).map(({ name }) => name);
  assert.ok(texts.some((text) => text.includes('<b>bold</b> &amp; \ufffdevil\ufffd')));
  assert.ok(!texts.some((text) => text.includes('\u202e') || text.includes('\u0007')));
  await desktop.xdotool('type', 'the blue one');
  await desktop.xdotool('key', 'Return');
  assert.match((await call).text, /the blue one/);
  await desktop.waitUntilGone('button', 'Answer');
});

test('a hostile title, URL or name is harmless in the window, in a notification, on the terminal and in the report', async () => {
  const refused = await lanes.run(['new', '--name', LONG_AND_HOSTILE]);
  assert.equal(refused.status, 2);
  assert.doesNotMatch(refused.stderr, UNSAFE);

  await lane.act('navigate', { url: 'https://site.test/trap' });
  const { other } = await lookAway();
  const attempts = [
    ['click', { x: 600, y: 400 }, 'Purchase'],
    ['navigate', { url: `https://denied.test/${LONG_AND_HOSTILE.slice(0, 7000)}` }, 'Another Site'],
  ];
  for (const [tool, args, title] of attempts) {
    const before = notifications().length;
    const call = lane.finish(tool, args);
    const { id } = await lanes.waitForApproval();
    const notice = await desktop.until('a notification', () => notifications().slice(before).find(({ shown }) => shown));
    assert.equal(notice.title, `first: ${title}`);
    assert.doesNotMatch(notice.body, /[<>&\u202e\u0007\u001b]/);
    assert.ok(notice.body.length < 400);

    for (const command of [['approvals'], ['list'], ['show', lane.name], ['log', lane.name]]) assert.doesNotMatch(await lanes.ok(command), UNSAFE);
    if (tool === 'click') {
      await desktop.find('button', 'Review…');
      assert.doesNotMatch((await desktop.texts()).join(), UNSAFE);
      await lanes.deny(id);
      await desktop.until('its withdrawal', () => notifications().some(({ withdrawn }) => withdrawn === notice.shown));
    } else {
      notifier.child.stdin.write(`${notice.shown}\n`);
      const { box } = await desktop.find('button', 'Allow Once');
      assert.ok(box[1] < 900, 'The text has pushed the buttons off the screen');
      assert.doesNotMatch((await desktop.texts()).join(), UNSAFE);
      await desktop.click('button', 'Deny');
    }
    assert.equal((await call).status, 3);
  }
  other.kill();
  await desktop.click('button', 'Open first');
  await desktop.find('label', /denied\.test\/.*bold.*&amp;/);
  assert.doesNotMatch((await desktop.texts()).join(), UNSAFE);
  await desktop.click('button', 'Back');

  const report = await lanes.ok(['export', lane.name, '--format', 'html']);
  assert.match(report, /Buy now &lt;b&gt;bold/);
  assert.match(report, /denied\.test\/.*bold/);
  assert.doesNotMatch(report, /<b>bold/);
  assert.doesNotMatch(report, UNSAFE);
});

test('one lane or all can be paused and resumed', async () => {
  await desktop.click('button', 'Pause first');
  await waitForControl('paused');
  await desktop.click('button', 'Resume All');
  await waitForControl('agent');
  await desktop.xdotool('key', 'ctrl+p');
  await waitForControl('paused');
  await desktop.click('button', 'Resume first');
  await waitForControl('agent');
});

test('in view-only mode nothing arrives', async () => {
  await startRecording();
  await desktop.click('button', 'Open first');
  await desktop.find('button', 'Take Over');
  await desktop.click('image', 'Live Screen');
  await desktop.xdotool('click', 5, 'key', 'v', 'i', 'e', 'w', 'ctrl+p');

  // The window has handled all that by the time it pauses, and the agent's key comes after it.
  await waitForControl('paused');
  await lanes.ok(['resume', lane.name]);
  await lane.act('type', { text: 'z' });
  await waitToSee('keyup z');
  assert.deepEqual(seen(), ['keydown z', 'text z', 'keyup z']);
});

test('in a takeover the person’s input arrives, and the agent can neither act nor see', async () => {
  await startRecording();
  await desktop.click('button', 'Take Over');
  await waitForControl('human');
  const attempts = [lane.finish('type', { text: 'AGENT' }), lane.finish('screenshot')];
  let answered = 0;
  for (const attempt of attempts) attempt.then(({ status }) => (answered += Number(status === 0)));

  await focusScreen();
  await desktop.xdotool('type', 'Hi <you>');
  await desktop.xdotool('click', 5);
  await waitToSee('text Hi <you>');
  await waitToSee('wheel 1');
  assert.deepEqual(seen().slice(0, 2), ['mousedown 0', 'mouseup 0']);

  const cursor = fileURLToPath(new URL('cursor.py', import.meta.url));
  await desktop.until('the page’s cursor', async () => (await desktop.run('/usr/bin/python3', cursor)) === '21 13 3 5');

  // The person's own layout applies, with its dead keys.
  await desktop.run('setxkbmap', 'us', '-variant', 'intl');
  await desktop.key('dead_acute');
  await desktop.find('label', /^['´]$/);
  await desktop.key('e');
  await waitToSee('text Hi <you>é');
  await desktop.run('setxkbmap', 'us', '-variant', '');

  new Process('xclip', ['-quiet', '-selection', 'clipboard'], { env: desktop.env }).child.stdin.end(' 東京');
  await desktop.until('the clipboard', () => desktop.run('xclip', '-o', '-selection', 'clipboard').catch(() => ''));
  await desktop.click('button', 'Type Clipboard');
  await waitToSee('text Hi <you>é 東京');
  assert.equal(answered, 0);

  await desktop.choose('Send Keys', 'Super', 's');
  await waitToSee('keyup Meta');

  await focusScreen();
  await desktop.xdotool('key', 'Control_L+Alt_L');
  await desktop.find('label', 'Click the screen to type in it');
  await desktop.xdotool('key', 'space');
  await waitForControl('agent');
  const [typed] = await Promise.all(attempts);
  assert.ok(typed.isError);
  await lane.act('type', { text: 'z' });
  await waitToSee('text Hi <you>é 東京z');
  assert.ok(!JSON.stringify(await lane.log()).includes('Hi <you>'));
});

test('keys and buttons are released when the focus moves away, and at hand-back', async () => {
  await startRecording();
  await desktop.xdotool('key', 'ctrl+t');
  await waitForControl('human');
  await focusScreen();
  await waitToSee('mouseup 0');
  site.requests.length = 0;

  const { other, otherId } = await lookAway();
  await desktop.find('label', 'Click the screen to type in it');
  await focusScreen();
  await waitToSee('mouseup 0');
  site.requests.length = 0;

  await desktop.xdotool('mousedown', 1, 'keydown', 'Shift_L');
  await waitToSee('keydown Shift');
  await desktop.xdotool('windowactivate', otherId);
  await waitToSee('keyup Shift');
  await waitToSee('mouseup 0');
  await desktop.xdotool('keyup', 'Shift_L', 'mouseup', 1);

  // Alt grabs the keyboard, but only for as long as it is down.
  await focusScreen();
  await desktop.xdotool('keydown', 'Alt_L');
  await waitToSee('keydown Alt');
  await desktop.xdotool('windowactivate', '--sync', otherId, 'keyup', 'Alt_L');
  await waitToSee('keyup Alt');
  await desktop.find('label', 'Click the screen to type in it');
  site.requests.length = 0;
  other.kill();

  await focusScreen();
  await desktop.xdotool('keydown', 'Shift_L');
  await waitToSee('keydown Shift');
  await desktop.click('button', 'Hand Back');
  await waitToSee('keyup Shift');
  await desktop.xdotool('keyup', 'Shift_L');
  await waitForControl('agent');
});

test('the desktop’s shortcuts go to a lane that is taken over, and full screen keeps the way out', async () => {
  await startRecording();
  await desktop.key('ctrl+t');
  await waitForControl('human');
  await focusScreen();

  // Openbox's own Alt+Space opens the window's menu.
  await desktop.xdotool('keydown', 'Alt_L');
  await waitToSee('keydown Alt');
  await desktop.xdotool('key', 'space', 'keyup', 'Alt_L');
  await waitToSee('keydown  ');

  const widthOfScreen = async () => (await desktop.find('image', 'Live Screen')).box[2];
  const before = await widthOfScreen();
  await desktop.click('button', 'Full Screen');
  await desktop.until('a larger screen', async () => (await widthOfScreen()) > Math.max(before, 1300));
  await desktop.click('button', 'Leave Full Screen');
  await desktop.until('the screen as it was', async () => (await widthOfScreen()) === before);
  await desktop.click('button', 'Hand Back');
  await waitForControl('agent');
});

test('a site is blocked, and allowed again, with one click', async () => {
  const fetch = async (/** @type {string} */ path) => {
    await lane.shell(`curl -s https://site.test${path}`);
    return site.requestsFor(path).length;
  };
  await desktop.click('tab', 'Sites');
  await desktop.click('button', /Block site\.test/);
  await desktop.find('button', /Allow site\.test/);
  assert.equal(await fetch('/blocked'), 0);
  await desktop.click('button', /Allow site\.test/);
  await desktop.find('button', /Block site\.test/);
  assert.equal(await fetch('/allowed'), 1);
});

test('a file review brings changes out, but not one that would run on the host', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'notes.txt'), 'old\n');
  await lanes.ok(['copy-in', lane.name, folder]);
  await lane.shell(`cd ~/${basename(folder)} && echo new >notes.txt && echo 'echo hi' >.envrc`);
  await desktop.click('tab', 'Files');
  await desktop.click('label', 'Review Changes');
  await desktop.find('label', '.envrc');
  await desktop.click('button', 'Copy Out');
  await desktop.waitUntilGone('button', 'Copy Out');
  assert.deepEqual(readdirSync(folder), ['notes.txt']);
  assert.equal(readFileSync(join(folder, 'notes.txt'), 'utf8'), 'new\n');
});

test('the walls can be tested', async () => {
  await desktop.choose('Lane Menu', 'Test the Walls', 't');
  const passed = /^(No test found a way out|No way out, but note the warnings)\.$/;
  await desktop.find('label', passed);
  await desktop.xdotool('key', 'Escape');
  await desktop.waitUntilGone('label', passed);
  await desktop.click('button', 'Back');
});

test('the budget can be changed, and a new lane that does not fit waits in line', async () => {
  const { reserved_bytes: reserved, memory_bytes: used } = await lane.show();
  await lanes.ok(['budget', String(Math.max(reserved, used) + 2 ** 27)]);
  await desktop.xdotool('key', 'ctrl+n');
  await desktop.find('label', /waits in line/);
  await desktop.click('button', 'Start');
  await desktop.find('label', /^Next in line/);
  const second = (await lanes.json(['list']))[1].name;

  await desktop.xdotool('key', 'ctrl+f');
  await desktop.find('search box', 'Search Lanes');
  await desktop.xdotool('type', 'FIRST');
  await desktop.waitUntilGone('button', `Open ${second}`);
  await desktop.xdotool('key', 'Escape');

  // Ending can be undone until the toast goes. It stays for as long as the pointer is over it.
  for (const undo of [true, false]) {
    await desktop.xdotool('mousemove', 0, 0);
    await desktop.choose(`More for ${second}`, 'End Lane', 'e');
    await desktop.waitUntilGone('button', `Open ${second}`);
    if (undo) await desktop.click('button', 'Undo');
  }
  await desktop.until('the lane to go', async () => (await lanes.json(['list'])).length === 1);

  await desktop.click('button', 'Memory Budget');
  await desktop.find('button', 'Set Budget');
  await desktop.xdotool('type', '3 GB');
  await desktop.xdotool('key', 'Return');
  await desktop.find('label', / of 3 GB$/);
});

test('a run starts from the dialog, and shows its results', async () => {
  await desktop.xdotool('key', 'ctrl+n');
  await desktop.click('label', 'Agent');
  await desktop.find('label', 'Program on This Computer');
  await desktop.xdotool('key', 'End', 'Up', 'Return');
  await desktop.click('label', 'Command');
  await desktop.xdotool('type', 'echo "did $LANES_TASK"');
  await desktop.click('text box', 'Tasks');
  await desktop.xdotool('type', '<i>this</i>');
  await desktop.find('label', /starts now/);
  await desktop.click('button', 'Start');
  await desktop.find('label', /finished, with 1 of 1 task done/);
  await desktop.click('button', 'Results');
  assert.equal((await desktop.find('label', 'did <i>this</i>')).window, 'Results');
  await desktop.xdotool('key', 'Escape');
  await desktop.waitUntilGone('button', 'Save Results…');
});

test('a second start shows the first window', async () => {
  assert.equal((await desktop.launch().done).status, 0);
  assert.equal((await desktop.windowsNamed('Lanes')).length, 1);
});

test('closing says that lanes go on, and they do', async () => {
  await desktop.xdotool('key', 'ctrl+q');
  await desktop.find('button', 'Keep Running');
  await desktop.xdotool('key', 'Return');
  const { status, stderr } = await desktop.window.done;
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  await lane.waitForPhase('running');
});

test('it needs no session bus', async () => {
  await desktop.openWindow({ DBUS_SESSION_BUS_ADDRESS: 'disabled:', G_DEBUG: 'fatal-criticals' });
  await lanes.ok(['resume', lane.name]);
  await desktop.until('Ctrl+P to pause', async () => {
    await desktop.xdotool('key', 'ctrl+p');
    return (await lane.show()).control === 'paused';
  });
  desktop.window.kill();
  await desktop.window.done;
});

test('the window finds a new daemon by itself, and returns to the lane’s page', async () => {
  await desktop.openWindow();
  await desktop.click('button', 'Open first');
  await desktop.find('button', 'Lane Menu');
  const old = lanes.daemonPid();
  process.kill(old, 'SIGKILL');
  await desktop.until('a new daemon', () => (lanes.daemonPid() ?? old) !== old);
  await lanes.ok(['resume', lane.name]);
  await desktop.find('label', 'Running');
  await desktop.find('button', 'Take Over');
});

test('closing can end the lanes', async () => {
  await desktop.key('ctrl+q');
  await desktop.click('button', 'End Running Lanes');
  assert.equal((await desktop.window.done).status, 0);
  await waitFor('the daemon to go', () => !lanes.daemonPid());
  assert.deepEqual(await lanes.json(['list']), []);
});

test('with no display it says so in one line', async () => {
  const { status, stderr } = await lanes.run([]);
  assert.equal(status, 4);
  assert.match(stderr, /^lanes: There is no display[^\n]*\n$/);
});
