// Frames in the history, what a takeover keeps out of it, and `lanes export`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { chromium } from 'playwright-core';

import { Instance, onCleanUp, page, scratchFolder, startServer, waitFor } from './harness/index.js';

const [BLUE, GREEN, RED] = ['0000FF', '00FF00', 'FF0000'];
const SECRET = 'hunter2-typed-by-the-person';
const HOSTILE = `</pre></summary><script>fetch('/ran')</script><img src=x onerror=alert(1)>\u202eevil\u0007${'x'.repeat(10_000)}`;

// A click turns it green, and typing red.
const PAGE = page(`<body bgcolor=#${BLUE}><script>onclick = () => (document.bgColor = '#${GREEN}')</script>
  <input autofocus onblur="this.focus()" oninput="document.bgColor = '#${RED}'; fetch('/typed/' + this.value)">`);
const FORM = page('<form method=post action=/checkout><button autofocus>Place order</button></form>');

const lanes = new Instance();
const out = scratchFolder();
const site = await startServer(({ path }) => (path === '/form' ? FORM : PAGE));
const flags = ['--kind', 'browser', '--size', '800x600', ...site.allow('site.test')];
const lane = await lanes.newLane(['--name', 'first', ...flags]);

const reels = join(lanes.stateFolder, 'frames');
const frames = () => readdirSync(reels).flatMap((id) => readdirSync(join(reels, id)).map((name) => join(reels, id, name)));
const fileOf = (frame) => frames().find((path) => path.endsWith(`/${frame}`));
const colorAt = (file, x = 400, y = 450) => execFileSync('convert', [file, '-depth', 8, '-format', `%[hex:p{${x},${y}}]`, 'info:'], { encoding: 'utf8' }).slice(0, 6);
const colorOf = (frame) => colorAt(fileOf(frame));
const last = async (name, matches) => (await lanes.json(['log', name])).findLast(matches);

async function open(one, path = '/') {
  await one.act('navigate', { url: `https://site.test${path}` });
  if (path === '/') await waitFor('a blue page', async () => (await one.act('screenshot')) && colorOf((await one.log()).at(-1).frame) === BLUE);
}

async function takeOverAndType(one) {
  site.requests.length = 0;
  const person = await one.takeOverAndType(SECRET);
  await site.waitForRequest(`/typed/${SECRET}`);
  return person;
}

async function assertNothingOfTheTakeover(name, framesBefore) {
  const events = await lanes.json(['log', name]);
  const since = events.slice(events.findLastIndex((event) => event.control === 'human') + 1);
  assert.ok(since.length > 0);
  assert.deepEqual(since.filter((event) => event.frame), []);
  assert.deepEqual(frames(), framesBefore);
  for (const file of readdirSync(lanes.stateFolder).filter((one) => one.startsWith('history.db')))
    assert.ok(!readFileSync(join(lanes.stateFolder, file)).includes('hunter2'), file);
}

test('a click has the picture that the agent was given, its mark, and what followed', async () => {
  await open(lane);
  const seen = await lane.act('screenshot', { max_width: 640 });
  await lane.act('click', { x: 320, y: 360 });
  const click = await last('first', (event) => event.tool === 'click');
  assert.deepEqual(readFileSync(fileOf(click.frame)), seen.image);
  assert.deepEqual(click.mark, { shape: 'point', points: [[400, 450]], screen: [800, 600] });
  assert.equal(colorOf(click.frame_after), GREEN);
});

test('an action without a screenshot gets a frame too', async () => {
  await lane.act('screenshot', { format: 'jpeg' });
  await lane.act('screenshot');
  await lane.act('type', { text: 'a', screenshot: false });
  await waitFor('its frame', async () => colorOf((await last('first', (event) => event.tool === 'type')).frame) === RED);
});

test('an approval has its frame, with its target marked', async () => {
  await open(lane, '/form');
  const press = lane.call('key', { keys: 'Enter' });
  await lanes.deny((await lanes.waitForApproval()).id);
  await press;
  const approval = await last('first', (event) => event.type === 'approval');
  assert.equal(approval.mark.shape, 'box');
  assert.equal(colorOf(approval.frame), 'FFFFFF');
});

test('nothing of a takeover is recorded, and frames return with the agent’s next look', async () => {
  await open(lane);
  const person = await takeOverAndType(lane);
  const before = frames();
  await person.handBack();
  await lane.shell(`: '${HOSTILE.replaceAll("'", '"')}'`);
  await assertNothingOfTheTakeover('first', before);
  await open(lane);
});

test('a lane that ends has its last frame, and stays in the list', async () => {
  await lane.act('click', { x: 400, y: 450 });
  await lanes.ok(['pause', 'first']);
  await lane.remove();
  assert.equal(colorOf((await last('first', (event) => event.phase === 'ended')).frame), GREEN);
  assert.deepEqual((await lanes.json(['history', 'list'])).map(({ lane: name, events }) => [name, events]), [['first', (await lane.log()).length]]);
});

test('a lane that ends during a takeover has no last frame', async () => {
  const second = await lanes.newLane(flags);
  await open(second);
  await takeOverAndType(second);
  const before = frames();
  await second.remove();
  await assertNothingOfTheTakeover(second.name, before);
});

test('a lane that is parked during a takeover has no frame of it', async () => {
  const third = await lanes.newLane(flags);
  await open(third);
  await takeOverAndType(third);
  const before = frames();
  await lanes.ok(['pause', third.name]);
  await lanes.ok(['park', '--files-only', third.name]);
  await third.remove();
  await assertNothingOfTheTakeover(third.name, before);
});

test('NDJSON has every event, and with --frames each picture once', async () => {
  const events = await lane.log();
  assert.deepEqual(await lanes.json(['export', 'first']), events);
  const pictures = (await lanes.json(['export', events[0].lane_id, '--frames'])).flatMap((event) => ['frame', 'frame_after'].filter((key) => event[`${key}_data`]).map((key) => [event[key], event[`${key}_data`]]));
  assert.equal(pictures.length, new Set(events.flatMap((event) => [event.frame, event.frame_after]).filter(Boolean)).size);
  for (const [frame, url] of pictures) assert.deepEqual(Buffer.from(url.split(',')[1], 'base64'), readFileSync(fileOf(frame)));
});

test('a browser shows the report with hostile text as text, and plays the video', async () => {
  await lanes.ok(['export', 'first', '--out', join(out, 'report.html')]);
  await lanes.ok(['export', 'first', '--out', join(out, 'video.webm')]);
  assert.equal(statSync(join(out, 'report.html')).mode & 0o777, 0o600);

  const browser = await chromium.launch({ executablePath: '/usr/bin/chromium', timeout: 0, args: ['--host-resolver-rules=MAP * ~NOTFOUND', '--allow-file-access-from-files'] });
  onCleanUp(() => browser.close());
  const tab = await browser.newPage();
  const trouble = [];
  tab.setDefaultTimeout(180_000);
  tab.on('console', (message) => trouble.push(message.text()));
  tab.on('request', (request) => /^(file|data):/.test(request.url()) || trouble.push(request.url()));
  await tab.goto(pathToFileURL(join(out, 'report.html')).href);
  assert.deepEqual(trouble, []);
  assert.equal(await tab.locator('script, img, a').count(), 0);
  const text = await tab.locator('main').textContent();
  assert.ok(text.includes('<script>fetch("/ran")</script>'));
  assert.doesNotMatch(text, /[\u202e\u0007]/);

  const shot = join(out, 'figure.png');
  await tab.locator('figure:has(circle)').first().screenshot({ path: shot });
  assert.equal(colorAt(shot, 40, 200), BLUE);
  assert.equal(await tab.evaluate(() => new Promise((resolve) => {
    addEventListener('securitypolicyviolation', (event) => resolve(event.effectiveDirective));
    document.body.append(Object.assign(document.createElement('script'), { text: 'document.title = "ran"' }));
  })), 'script-src-elem');

  writeFileSync(join(out, 'player.html'), '<video src=video.webm preload=auto></video>');
  await tab.goto(pathToFileURL(join(out, 'player.html')).href);
  const colors = await tab.evaluate(async () => {
    const video = document.querySelector('video');
    const event = (name) => new Promise((resolve, reject) => ((video[name] = resolve), (video.onerror = reject)));
    if (video.readyState < 2) await event('onloadeddata');
    const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight).getContext('2d');
    const seen = [];
    for (let second = 0.5; second < video.duration; second++) {
      video.currentTime = second;
      await event('onseeked');
      canvas.drawImage(video, 0, 0);
      seen.push([...canvas.getImageData(100, 450, 1, 1).data.slice(0, 3)].map((level) => (level > 127 ? 'FF' : '00')).join(''));
    }
    return seen.filter((color, at) => color !== seen[at - 1]);
  });
  assert.match(colors.join(), new RegExp(`${BLUE},${GREEN},${RED},.*${BLUE},000000,.*${BLUE},${GREEN}$`));
  await browser.close();
});

test('an export that fails or is interrupted leaves the old file and nothing else', async () => {
  const folder = scratchFolder();
  const [file, tools] = [join(folder, 'kept.webm'), scratchFolder()];
  writeFileSync(file, 'old');
  for (const [args, status, message, env] of [
    [['nobody', '--out', file], 2, /no lane called/],
    [['first', '--format', 'gif'], 2, /no format/],
    [['first', '--format', 'webm'], 2, /--out/],
    [['first', '--out', folder], 2, /not a file/],
    [['first', '--out', join(folder, 'absent/report.html')], 2, /Cannot write/],
    [['first', '--out', file], 4, /vpx-tools/, { PATH: tools }],
  ]) {
    const result = await lanes.run(['export', ...args], { env });
    assert.equal(result.status, status, result.stderr);
    assert.match(result.stderr, message);
  }

  // An encoder that never reads.
  writeFileSync(join(tools, 'vpxenc'), '#!/bin/sh\nexec /bin/sleep 600\n', { mode: 0o755 });
  const stuck = lanes.start(['export', 'first', '--out', file], { env: { PATH: tools } });
  await waitFor('its draft', () => readdirSync(folder).length === 2);
  stuck.child.kill('SIGINT');
  await waitFor('it to end', () => stuck.ended);
  assert.deepEqual(readdirSync(folder), ['kept.webm']);
  assert.equal(readFileSync(file, 'utf8'), 'old');
});

test('the limit is kept, and a size without a unit is refused', async () => {
  assert.equal((await lanes.run(['history', 'limit', '100'])).status, 2);
  await lanes.ok(['history', 'limit', '100M']);
  await lanes.ok(['shutdown']);
  const [size] = await lanes.json(['history', 'limit']);
  assert.equal(size.limit_bytes, 100 * 2 ** 20);
  assert.ok(size.used_bytes > frames().length * 4096);
});
