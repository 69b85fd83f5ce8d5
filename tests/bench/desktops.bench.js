// Ten desktops: their memory, their cost when idle, and the cost of watching them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

import { Desktop } from '../window/desktop.js';
import { PlainDesktop, allOfLanes, article, benchImage, buildProbe, containerProcesses, figures } from './baseline/index.js';
import { Instance, Process, alternate, benchmark, cpuShare, cpuShareByName, named, proportionalBytes, report, startServer, waitFor } from './harness/index.js';

const COUNT = 10;
const MB = 2 ** 20;
const CALM_MS = 20000;
const WATCH_SECONDS = 10;
const OWN = /^(lanes.*|conmon|catatonit|podman-init)$/;
/** Without the tests' checks of memory, which slow the window down. */
const UNCHECKED = { G_SLICE: undefined, MALLOC_PERTURB_: undefined };
const WATCHING = /^(lanes.*|Xtigervnc|Xvnc)$/;

// Busy is a banner and a paragraph that change 12 times a second. A key changes the banner too.
const PAGE = article(`<header style="height: 200px"></header><script>
  let step = 0;
  const change = () => (document.querySelector('header').style.background = 'hsl(' + ++step * 47 + ', 80%, 60%)');
  onkeydown = change;
  onclick = change;
  if (location.search) setInterval(() => (change(), (document.querySelector('p').textContent = ('Step ' + step + '. ').repeat(40))), 1000 / 12);
</script>`);

const image = benchImage();
const probe = buildProbe();
const lanes = new Instance();
const site = await startServer(() => PAGE);
await lanes.ok(['budget', '16G']);

/** Starts desktops one by one. @template T @param {number} count @param {() => Promise<T>} start */
async function startEach(count, start) {
  const started = [];
  while (started.length < count) {
    const loads = site.requestsFor('/loaded').length;
    started.push(await start());
    await waitFor('the page to load', () => site.requestsFor('/loaded').length > loads);
  }
  return started;
}

const startLanes = (/** @type {number} */ count, query = '') =>
  startEach(count, async () => {
    const lane = await lanes.newLane([...image, ...site.allow('site.test')]);
    await lane.act('navigate', { url: `https://site.test/${query}`, screenshot: false });
    return lane;
  });
const startPlain = (/** @type {number} */ count, /** @type {string} */ session, query = '', frameRate = 60) =>
  startEach(count, () => PlainDesktop.start(lanes, { port: site.port, url: `https://site.test/${query}`, session, frameRate }));
const plainProcesses = (/** @type {PlainDesktop[]} */ desktops) => containerProcesses(lanes, desktops.map(({ name }) => name));

/** @param {Desktop} desktop @param {PlainDesktop} plain */
const startViewer = ({ env }, { socket }) => new Process('xtigervncviewer', ['-AutoSelect=0', '-NoJPEG', '-PreferredEncoding=Raw', '-RemoteResize=0', socket], { env });

/** @param {Desktop} desktop @returns {number} the Xvfb that listens on its display */
function displayServer({ env }) {
  const sockets = execFileSync('ss', ['-xlpH', 'src', `/tmp/.X11-unix/X${env.DISPLAY.slice(1)}`], { encoding: 'utf8' });
  return Number(/pid=(\d+)/.exec(sockets)[1]);
}

/** @param {Desktop} desktop @param {string} id of a window @param {number} x @param {number} y */
async function onScreen(desktop, id, x, y) {
  const geometry = await desktop.run('xwininfo', '-id', id);
  return [x, y].map((offset, axis) => offset + Number(new RegExp(`Absolute upper-left ${'XY'[axis]}: +(-?\\d+)`).exec(geometry)[1]));
}

/** A point of the banner in the window's first live screen. @param {Desktop} desktop */
async function bannerInWindow(desktop) {
  await desktop.find('image', 'Live Screen');
  const first = (await desktop.widgets()).find(({ name }) => name === 'Live Screen');
  const { id, x, y, width, height } = await desktop.place(first);
  return onScreen(desktop, id, x + Math.round(width * 0.4), y + Math.round(height * 0.26));
}

/** The same in the topmost viewer. @param {Desktop} desktop @param {number} count of viewers to wait for */
async function bannerInViewer(desktop, count) {
  const viewers = () => desktop.xdotool('search', '--all', '--onlyvisible', '--desktop', 0, '--name', ' - TigerVNC$').then(figures, () => []);
  await waitFor('the viewers', async () => (await viewers()).length === count);
  return onScreen(desktop, await desktop.xdotool('getactivewindow'), 500, 240);
}

benchmark('memory and idle', async () => {
  await startLanes(1);
  await sleep(CALM_MS / 4);
  const ownForOne = proportionalBytes(named(allOfLanes(lanes), OWN));
  await startLanes(COUNT - 1);
  const own = named(allOfLanes(lanes), OWN);
  await sleep(CALM_MS);
  const ownForAll = proportionalBytes(own);
  const idle = await cpuShare(own, () => sleep(CALM_MS));

  const desktop = await Desktop.start(lanes);
  await desktop.openWindow(UNCHECKED);
  await bannerInWindow(desktop);
  const total = proportionalBytes(allOfLanes(lanes));
  await desktop.xdotool('windowminimize', '--sync', (await desktop.windowsNamed('Lanes'))[0]);
  await sleep(CALM_MS / 4);
  const hidden = await cpuShare(named(allOfLanes(lanes), OWN), () => sleep(CALM_MS));
  desktop.window.kill();
  await lanes.ok(['rm', '--all']);

  // The two sides never run at once, since they would share pages.
  const plain = await startPlain(COUNT, 'startxfce4');
  await sleep(CALM_MS);
  assert.equal(named(plainProcesses(plain), /^xfce4-panel$/).length, COUNT);
  const baseline = { name: 'Xfce containers', samples: proportionalBytes(plainProcesses(plain)) / MB };
  for (const one of plain) one.remove();

  report({ name: 'Memory of ten desktops, with the window', unit: 'MB', lanes: total / MB, baseline, target: { timesBetter: 2 } });
  report({ name: 'Lanes’s own memory for each further lane', unit: 'MB', lanes: (ownForAll - ownForOne) / (COUNT - 1) / MB, target: { atMost: 15 } });
  report({ name: 'CPU with ten idle lanes', unit: '% of a core', lanes: idle, target: { atMost: 0.5 } });
  report({ name: 'The same with the window hidden', unit: '% of a core', lanes: hidden, target: { atMost: 0.5 } });
});

benchmark('watching', async () => {
  /** @param {Desktop} desktop @param {number[]} pids @param {number[]} point */
  const watch = async (desktop, pids, point) => {
    const [shares, rates, counted] = [[], [], [...pids, displayServer(desktop)]];
    const programs = await cpuShareByName(counted, async () => {
      for (let round = 0; round < 3; round++)
        shares.push(await cpuShare(counted, async () => rates.push(...figures(await desktop.run(probe, 'changes', ...point, WATCH_SECONDS)))));
    });
    assert.ok(Math.min(...rates) > 0);
    return { shares, rate: rates.sort((a, b) => a - b)[1], programs: programs.map(([name, share]) => `${name} ${share.toFixed(1)}`).join(', ') };
  };

  const desktop = await Desktop.start(lanes);
  await startLanes(COUNT, '?busy');
  await desktop.openWindow(UNCHECKED);
  await desktop.xdotool('windowsize', '--sync', (await desktop.windowsNamed('Lanes'))[0], 1380, 860);
  const ours = await watch(desktop, named(allOfLanes(lanes), WATCHING), await bannerInWindow(desktop));
  desktop.window.kill();
  await lanes.ok(['rm', '--all']);

  const plain = await startPlain(COUNT, 'openbox', '?busy', 12);
  const viewers = plain.map((one) => startViewer(desktop, one));
  const point = await bannerInViewer(desktop, COUNT);
  const theirs = await watch(desktop, [...named(plainProcesses(plain), WATCHING), ...viewers.map(({ child }) => child.pid)], point);
  for (const viewer of viewers) viewer.kill();
  for (const one of plain) one.remove();

  report({
    name: 'CPU to watch ten busy lanes',
    unit: '% of a core',
    lanes: ours.shares,
    baseline: { name: 'Ten TigerVNC viewers', samples: theirs.shares },
    target: { timesBetter: 3 },
    note: `Frames a second: ${ours.rate} and ${theirs.rate}. By program: ${ours.programs}; and ${theirs.programs}.`,
  });
});

benchmark('takeover', async () => {
  const [ours, theirs] = [await Desktop.start(lanes), await Desktop.start(lanes)];
  const [[lane], [plain]] = [await startLanes(1), await startPlain(1, 'openbox')];
  await ours.openWindow(UNCHECKED);
  await ours.click('button', `Open ${lane.name}`);
  await ours.click('button', 'Take Over');
  await ours.click('image', 'Live Screen');
  const viewer = startViewer(theirs, plain);
  const points = new Map([[ours, await bannerInWindow(ours)], [theirs, await bannerInViewer(theirs, 1)]]);
  for (const [desktop, point] of points) await desktop.xdotool('mousemove', point[0] + 100, point[1], 'click', 1, 'sleep', 2);

  const samples = new Map([[ours, []], [theirs, []]]);
  const press = (/** @type {Desktop} */ desktop) => async () => samples.get(desktop).push(...figures(await desktop.run(probe, 'key', ...points.get(desktop), 10)));
  await alternate(5, { lanes: press(ours), viewer: press(theirs) });
  for (const program of [ours.window, viewer]) program.kill();
  plain.remove();
  await lane.remove();
  report({ name: 'Key to pixel in a takeover', unit: 'ms', lanes: samples.get(ours), baseline: { name: 'A TigerVNC viewer', samples: samples.get(theirs) }, target: { ratioAtMost: 1.2 } });
});

benchmark('forty', async () => {
  await startLanes(4, '?busy');
  await startLanes(36);
  const desktop = await Desktop.start(lanes);
  await desktop.openWindow(UNCHECKED);
  const [id] = await desktop.windowsNamed('Lanes');
  await desktop.xdotool('windowsize', '--sync', id, 1380, 860);
  await bannerInWindow(desktop);
  const answers = figures(await desktop.run(probe, 'ping', id, 0, 2000));
  desktop.window.kill();
  await lanes.ok(['rm', '--all']);
  report({ name: 'The window’s longest stall with 40 desktops, 4 of them busy', unit: 'ms', lanes: Math.max(...answers), target: { atMost: 50 }, note: `Of ${answers.length} pings.` });
});
