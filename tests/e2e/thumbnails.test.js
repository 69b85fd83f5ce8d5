// A viewer that needs only a small picture gets it scaled in the lane, and never a stale one.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Instance, Owner, page, startServer, waitFor } from './harness/index.js';

const site = await startServer(({ query }) =>
  page(`<body bgcolor="#${query.get('color')}"><div style="position: fixed; inset: 50% 0 0 50%"></div><script>
    onclick = () => setTimeout(() => (document.querySelector('div').style.background = '#ffff00'), 1000);
  </script>`),
);
const lanes = new Instance();
const lane = await lanes.newLane(site.allow('site.test'));
const viewer = new Owner(lane);

/** @param {string} color */
const paint = (color) => lane.act('navigate', { url: `http://site.test/?color=${color}`, screenshot: false });

/** @param {number} width @param {number} height */
const watch = (width, height, who = viewer) => who.call('WatchThumbnail', 'uqq', 12, width, height);

/** The colors of the lower quarters. @param {import('./harness/owner.js').Picture} [picture] */
const colorsOf = (picture) => [0.25, 0.75].map((x) => picture?.colorAt(Math.floor(picture.width * x), Math.floor(picture.height * 0.8))).join();

/** @param {'Screen' | 'Thumbnail'} which @param {string} colors */
const waitForColors = (which, colors) => waitFor(`${colors} in the ${which}`, async () => colorsOf(await viewer.look(which)) === colors);

/** @param {number} [width] */
const waitForWidth = (width) => waitFor(`a thumbnail of ${width}`, async () => (await viewer.look('Thumbnail'))?.width === width);

/** The page changes after Lanes has stopped following the click, so that only the thumbnail shows it. */
async function changeUnseen() {
  await paint('0000ff');
  await lane.act('click', { x: 100, y: 400, screenshot: false, settle: false });
  await waitForColors('Thumbnail', '0000ff,ffff00');
}

test('a thumbnail has the size that was asked for, and follows a change of all or of a part', async () => {
  assert.equal(await viewer.look('Thumbnail'), undefined);
  await paint('ff0000');
  await watch(333, 207);
  await waitForColors('Thumbnail', 'ff0000,ff0000');
  const { width, height } = await viewer.look('Thumbnail');
  assert.deepEqual([width, height], [333, 207]);
  await changeUnseen();
});

test('a paused lane shows its screen as it was last', async () => {
  await changeUnseen();
  await lanes.ok(['pause', lane.name]);
  await waitForWidth(undefined);
  assert.equal(colorsOf(await viewer.look('Screen')), '0000ff,ffff00');
  await lanes.ok(['resume', lane.name]);
  await waitForWidth(333);
});

test('the viewer that needs most decides, for as long as it stays', async () => {
  const other = new Owner(lane);
  await watch(400, 250, other);
  await waitForWidth(400);

  await changeUnseen();
  await watch(641, 400, other);
  await waitForWidth(undefined);
  assert.equal(colorsOf(await viewer.look('Screen')), '0000ff,ffff00');

  await other.leave();
  await waitForWidth(333);
});

test('a screen that grows is shown whole', async () => {
  await changeUnseen();
  await lane.shell(`python3 -c 'from ctypes import *
x11 = CDLL("libX11.so.6")
x11.XOpenDisplay.restype = c_void_p
display = c_void_p(x11.XOpenDisplay(None))
CDLL("libXrandr.so.2").XRRSetScreenSize(display, c_ulong(x11.XDefaultRootWindow(display)), 2560, 1600, 600, 400)
x11.XSync(display, 0)'`);
  await waitFor('the larger screen', async () => (await viewer.look('Screen')).width === 2560);
  await waitFor('a thumbnail of all of it', async () => {
    const [thumbnail, screen] = [await viewer.look('Thumbnail'), await viewer.look('Screen')];
    return thumbnail && colorsOf(thumbnail) !== '0000ff,ffff00' && colorsOf(thumbnail) === colorsOf(screen);
  });
});

test('the thumbnail comes back after the X server died', async () => {
  await lane.shell('pkill -9 -o Xtigervnc');
  await waitFor('the notice', async () => (await lane.log()).some(({ summary }) => /desktop crashed/.test(summary)));
  await paint('00ff00');
  await waitForColors('Thumbnail', '00ff00,00ff00');
});

test('a lane without an X server sends whole frames', async () => {
  const headless = await lanes.newLane(['--kind', 'browser', ...site.allow('site.test')]);
  const watcher = new Owner(headless);
  await watch(320, 200, watcher);
  await headless.act('navigate', { url: 'http://site.test/?color=0000ff', screenshot: false });
  await headless.act('click', { x: 100, y: 400, screenshot: false, settle: false });
  await waitFor('the change', async () => colorsOf(await watcher.look('Screen')) === '0000ff,ffff00');
  assert.equal(await watcher.look('Thumbnail'), undefined);
});
