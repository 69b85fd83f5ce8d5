// An agent's actions at its door, with the gate and the history on.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

import { article, benchImage, figures } from './baseline/index.js';
import { Door, Instance, alternate, benchmark, report, startServer, timed, waitFor } from './harness/index.js';

const [X, Y] = [60, 400];
const REST_MS = 100;
const BURST = 10;

const CHANGES = {
  'a paragraph changes': 'document.querySelector("p").textContent = `Click ${clicks}. `.repeat(40)',
  'the whole page changes': 'document.querySelector("main").append(document.querySelector("p"))',
};
const counting = (/** @type {string} */ change) => article(`<script>let clicks = 0; onmousedown = () => { document.title = ++clicks; ${change}; return false }</script>`);

// The margin takes the server's colour. A caret blinks and a spinner turns throughout.
const ANSWERING = article(`<input autofocus> <progress></progress><script>onmousedown = () => {
  fetch('/answer' + location.search).then((response) => response.text()).then((color) => (document.documentElement.style.background = color));
  return false }</script>`);

let color = 0;
const lanes = new Instance();
const site = await startServer(async ({ path, query }) => {
  if (path !== '/answer') return path === '/answering' ? ANSWERING : counting(CHANGES[query.get('change')]);
  await sleep(Number(query.get('ms')));
  color = (color + 7) % 200;
  return `rgb(${color}, 200, 255)`;
});
const lane = await lanes.newLane([...benchImage(), ...site.allow('site.test')]);
const door = await Door.open(lane);

const pictureOf = (/** @type {{content: {data?: string}[]}} */ { content }) => content.findLast(({ data }) => data).data;
const inLane = async (/** @type {string} */ command) => {
  const { exit_code, stdout, stderr } = JSON.parse((await door.call('shell', { command, timeout: 120 })).content[0].text);
  assert.equal(exit_code, 0, stderr);
  return stdout;
};

/** @param {string} png in base 64 @returns {number} the red of the pixel under the pointer */
function redOf(png) {
  return execFileSync('convert', ['png:-', '-crop', `1x1+${X}+${Y}`, '-depth', '8', 'rgb:-'], { input: Buffer.from(png, 'base64') })[0];
}

for (const change of Object.keys(CHANGES))
  benchmark(`click, ${change}`, async () => {
    await door.call('navigate', { url: `https://site.test/?${new URLSearchParams({ change })}` });
    const samples = { lanes: [], tools: [], resident: [] };
    const tools = `for i in $(seq ${BURST}); do a=$EPOCHREALTIME; xdotool mousemove $((${X} + i % 2)) ${Y} click 1; scrot -o /tmp/shot.png
      b=$EPOCHREALTIME; test -s /tmp/shot.png && echo $(((\${b/./} - \${a/./}) / 1000)); sleep ${REST_MS / 1000}; done`;
    await alternate(5, {
      tools: async () => samples.tools.push(...figures(await inLane(tools))),
      resident: async () => samples.resident.push(...figures(await inLane(`probe click ${X} ${Y} ${BURST}`))),
      async lanes() {
        const pictures = new Set();
        for (let click = 0; click < BURST; click++, await sleep(REST_MS)) {
          pictures.add(pictureOf(await door.call('click', { x: X + (click % 2), y: Y, settle: false })));
          samples.lanes.push(door.elapsed);
        }
        assert.ok(pictures.size > BURST / 2, 'the pictures change');
        return 0;
      },
    });
    await waitFor('every click to count', async () => (await inLane('xdotool getactivewindow getwindowname')).startsWith(`${15 * BURST} `));

    const row = { name: `Click and screenshot, ${change}`, unit: 'ms', lanes: samples.lanes };
    report({ ...row, baseline: { name: 'xdotool and scrot', samples: samples.tools }, target: { timesBetter: 10 } });
    report({ ...row, baseline: { name: 'A resident program', samples: samples.resident }, target: { timesBetter: 1.5 } });
  });

for (const ms of [0, 100, 500])
  benchmark(`settle, ${ms} ms`, async () => {
    await door.call('navigate', { url: `https://site.test/answering?ms=${ms}` });
    const samples = { lanes: [], sleep: [], page: [] };
    const shots = [];
    for (let click = 0; click < 100; click++) {
      const expected = (color + 7) % 200;
      shots.push({ color: expected, png: pictureOf(await door.call('click', { x: X, y: Y })) });
      samples.lanes.push(door.elapsed);
      if (click % 33 > 0) continue;

      samples.page.push(...figures(await inLane(`probe answer ${X} ${Y} 4`)));
      samples.sleep.push(await timed(() => inLane(`xdotool mousemove ${X} ${Y} click 1; sleep 2; scrot -o /tmp/shot.png`)));
      assert.equal(redOf(pictureOf(await door.call('screenshot'))), color);
    }
    const stale = shots.filter((shot) => redOf(shot.png) !== shot.color).length;
    const pageTime = Math.round(samples.page.sort((a, b) => a - b)[samples.page.length / 2]);
    report({
      name: `Click until the result shows, server ${ms} ms`,
      unit: 'ms',
      lanes: samples.lanes,
      baseline: { name: 'A 2 s sleep', samples: samples.sleep },
      target: { atMost: pageTime + 150 },
      note: `The page itself takes ${pageTime} ms to show it. ${stale} of ${shots.length} screenshots were stale.`,
    });
  });

benchmark('type', async () => {
  const text = 'The Quick brown fox <jumps> over 13 lazy_dogs; {"a": [1, 2]} | ~#@! '.repeat(15).slice(0, 1000);
  await door.call('write_file', { path: 'text', content: text });
  await inLane(`xterm -T typing -e sh -c 'stty -icanon; cat >>typed' >/dev/null 2>&1 & xdotool search --sync --onlyvisible --name '^typing$' windowactivate --sync`);
  const checked = async (/** @type {() => Promise<unknown>} */ type) => {
    await inLane(': >typed');
    const elapsed = await timed(type);
    await waitFor('the exact text', async () => (await inLane('cat typed')) === text, { timeout: 5000 });
    return elapsed;
  };
  const samples = await alternate(3, {
    lanes: () => checked(() => door.call('type', { text })),
    xdotool: () => checked(() => inLane('xdotool type --delay 12 --file text')),
  });
  report({ name: 'Type 1,000 characters', unit: 'ms', lanes: samples.lanes, baseline: { name: 'xdotool', samples: samples.xdotool }, target: { timesBetter: 20 } });
});
