// Lanes with less than a desktop: --kind browser and --kind shell.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Instance, page, startServer, waitFor } from './harness/index.js';

const RECORDER = `<body style="margin: 0; height: 4000px"><form action=/typed><input name=text autofocus></form><script>
  const report = (what) => fetch('/event?' + new URLSearchParams({ what }));
  ondblclick = (e) => report(['double', e.clientX, e.clientY, e.shiftKey]);
  onscrollend = () => report(['scrolled', scrollY]);
  onkeydown = (e) => { if (e.key == 'F2') document.body.style.background = 'red'; };
</script>`;
const site = await startServer(({ path }) => page(path === '/' ? RECORDER : 'ok'));
const lanes = new Instance();
const browser = await lanes.newLane(['--kind', 'browser', '--size', '900x600', ...site.allow('site.test')]);
const QUICK = { screenshot: false, settle: false };

/** @param {string} what */
const waitForEvent = (what) => site.waitForRequest(({ query }) => query.get('what') === what);

test('a browser lane has no X server', async () => {
  const { stdout } = await browser.shell('cat /proc/[0-9]*/comm');
  assert.match(stdout, /chromium/);
  assert.doesNotMatch(stdout, /vnc|openbox/);
});

test('its screenshots have its size and follow the page', async () => {
  const { image } = await browser.act('navigate', { url: 'https://site.test/' });
  assert.deepEqual([image.readUInt32BE(16), image.readUInt32BE(20)], [900, 600]);

  const look = async () => (await browser.act('screenshot', { region: [400, 300, 10, 10] })).image;
  const white = await look();
  await browser.act('key', { keys: 'F2', screenshot: false });
  assert.notDeepEqual(await look(), white);
});

test('it takes clicks and the wheel', async () => {
  await browser.act('click', { x: 500, y: 400, count: 2, modifiers: 'shift', ...QUICK });
  await waitForEvent('double,500,400,true');
  await browser.act('scroll', { x: 500, y: 400, dy: 3, ...QUICK });
  await waitForEvent('scrolled,360');
});

test('it takes shortcuts and exact text', async () => {
  const text = 'Здравствуй 東京 🙂 ÉCOLE a<b>c|d~"@ --delay 5 $(id)';
  await browser.act('navigate', { url: 'https://site.test/', ...QUICK });
  await browser.act('type', { text: 'replaced', ...QUICK });
  await browser.act('key', { keys: 'ctrl+a', ...QUICK });
  await browser.act('type', { text: `${text}\n`, ...QUICK });
  assert.equal((await site.waitForRequest('/typed')).query.get('text'), text);
});

test('it comes back when its browser is killed', async () => {
  await browser.shell('pkill -9 -o chromium');
  await waitFor('the notice', async () => /started again/.test((await browser.show()).reason));
  assert.ok((await browser.act('navigate', { url: 'https://site.test/' })).image);
});

test('a shell lane shows its commands in place of a screen', async () => {
  const shell = await lanes.newLane(['--kind', 'shell']);
  assert.doesNotMatch((await shell.shell('cat /proc/[0-9]*/comm')).stdout, /vnc|openbox|chromium/);
  await shell.shell('seq 100');
  await shell.shell('echo oops >&2');
  assert.match((await shell.show()).transcript, /\n99\n100\n\$ echo oops >&2\noops\n$/);
  for (const [tool, args] of [['screenshot'], ['read_screen'], ['navigate', { url: 'https://site.test/' }]])
    assert.equal((await shell.call(tool, args)).status, 4);
});
