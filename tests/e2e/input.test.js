// The input and screen tools against the real browser, which reports what reaches it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

import { Instance, TIER, page, pendingId, startServer, textOf, waitFor } from './harness/index.js';

const FILL = 'position:fixed;inset:0;width:100%;height:100%;margin:0;box-sizing:border-box';
const REPORTER = `<script>
  let seen = [], sending = Promise.resolve(), queued = false;
  function tell(value) {
    seen = value;
    if (!queued) sending = sending.then(() => (queued = false, fetch('/seen?' + encodeURIComponent(JSON.stringify(seen)))));
    queued = true;
  }
  const note = (text) => tell([...seen, text]);
  const held = (e) => ['ctrl', 'alt', 'shift'].filter((name) => e[name + 'Key']).map((name) => name + '+').join('');
</script>`;

let content = '';
/** @type {unknown} */
let seen;
const site = await startServer(async ({ path, url, query }) => {
  if (path === '/seen') seen = JSON.parse(decodeURIComponent(url.slice('/seen?'.length)));
  if (path === '/slow') await delay(Number(query.get('ms')));
  if (query.has('colour')) return page(`<body style="background:#${query.get('colour')}">`);
  return path === '/' ? page(REPORTER + content) : '';
});
const lanes = new Instance();
const lane = await lanes.newLane(['--size', '1920x1080', ...site.allow('input.test')]);
const client = await lanes.connectMcp(['--lane', lane.name]);

/** @param {string} name @param {object} args */
async function call(name, args) {
  const result = await client.callTool({ name, arguments: args }, undefined, { timeout: 300_000 });
  const pending = pendingId(textOf(result));
  if (pending) return call('wait', { pending });

  const data = result.content.find((part) => part.type === 'image')?.data;
  return { isError: result.isError, text: textOf(result), image: data && Buffer.from(data, 'base64') };
}

/** @param {string} name @param {object} args */
async function look(name, args) {
  const { isError, text, image } = await call(name, args);
  assert.equal(isError, false, text);
  return image;
}

/** @param {string} name @param {object} args */
const act = (name, args) => look(name, { screenshot: false, ...args });

/** @param {string} html */
async function show(html) {
  content = html;
  await act('navigate', { url: 'http://input.test/' });
  seen = undefined;
}

/** @param {unknown} expected */
async function expectSeen(expected) {
  await waitFor('the page', () => isDeepStrictEqual(seen, expected)).catch(() => assert.deepEqual(seen, expected));
}

/** @param {Buffer} image @param {string} format ImageMagick's @returns {string} */
const inspect = (image, format) => execFileSync('identify', ['-format', format, '-'], { input: image }).toString();

/** @param {Buffer} image @returns {string} */
const colourOf = (image) => inspect(image, '%[hex:p{100,w/2}]').toLowerCase();

// In full screen, the page's coordinates are the screen's.
await show('<script>onresize = () => tell([innerWidth, innerHeight])</script>');
await act('key', { keys: 'F11' });
await expectSeen([1920, 1080]);

const FIELD = `<textarea autofocus style="${FILL}" oninput="tell(value)"></textarea>`;
const CLICKS = `<script>
  onmousedown = (e) => note(held(e) + e.button + '@' + e.clientX + ',' + e.clientY);
  oncontextmenu = (e) => e.preventDefault();
</script>`;

for (const [kind, text] of Object.entries({
  'outside ASCII': 'Здравствуй 東京 🙂',
  'of 300 different Chinese characters': String.fromCodePoint(...Array.from({ length: 300 }, (_, i) => 0x4e00 + i * 7)),
  'with accented capitals': 'ÉCOLE Ñandú',
  'with shifted symbols': 'a<b>c|d~"@\\',
  'like an option or a command': '--delay 5 $(id)',
}))
  test(`text ${kind} arrives exactly`, async () => {
    await show(FIELD);
    await act('type', { text });
    await expectSeen(text);
  });

test('the first character after each change of the keymap is right', async () => {
  // Each line borrows the key that the next one then needs back.
  const text = Array.from({ length: 40 }, (_, i) => `${String.fromCodePoint(0x4e00 + i)}\n1`).join('\n');
  await show(FIELD);
  await act('type', { text });
  await expectSeen(text);
});

test('a browser that stands still for over a minute reads no key by the wrong map', async () => {
  await show(FIELD);
  await lane.shell('browser=$(pgrep -o chromium); kill -STOP $browser; (sleep 63; kill -CONT $browser) >/dev/null 2>&1 &');
  await act('type', { text: 'Жук' });
  await expectSeen('Жук');
});

test('every spelling of a key is the same key, with its modifiers held', async () => {
  await show(`<script>onkeydown = (e) => {
    e.preventDefault();
    if (!/Control|Alt|Shift/.test(e.key)) note(held(e) + e.key);
  }</script>`);
  for (const keys of ['Enter', 'Return', 'ENTER', 'Ctrl+A', 'control+a', 'ctrl++', 'ctrl+shift+y shift+Tab A < b'])
    await act('key', { keys, settle: false });
  await expectSeen([
    ...['Enter', 'Enter', 'Enter', 'ctrl+a', 'ctrl+a', 'ctrl+shift++'],
    ...['ctrl+shift+Y', 'shift+Tab', 'shift+A', 'shift+<', 'b'],
  ]);
});

test('keys of other alphabets never run out', async () => {
  const letters = [...'абвгдеёжзийклмнопрстуфхцчшщъыьэюяαβγδεζηθικλμÉñ'];
  await show(FIELD);
  await act('key', { keys: letters.join(' ') });
  await expectSeen(letters.join(''));
});

test('an unknown key is an error that suggests near ones', async () => {
  const { isError, text } = await call('key', { keys: 'ctrl+Entr' });
  assert.ok(isError);
  assert.match(text, /Did you mean enter/);
});

test('clicks arrive at zero, twice at one point, and with buttons and modifiers', async () => {
  await show(CLICKS);
  for (const args of [
    { x: 0, y: 0 },
    { x: 0, y: 200 },
    { x: 0, y: 200 },
    { x: 1919, y: 1079, button: 'right' },
    { x: 300, y: 300, modifiers: ['ctrl', 'Shift'] },
    { x: 400, y: 300, count: 2 },
  ])
    await act('click', { ...args, settle: false });
  await expectSeen(['0@0,0', '0@0,200', '0@0,200', '2@1919,1079', 'ctrl+shift+0@300,300', '0@400,300', '0@400,300']);
});

test('coordinates are those of the last full screenshot', async () => {
  await show(CLICKS);
  assert.equal(inspect(await look('screenshot', { max_width: 960, format: 'jpeg' }), '%m %wx%h'), 'JPEG 960x540');
  assert.equal(inspect(await look('screenshot', { region: [10, 10, 100, 50] }), '%m %wx%h'), 'PNG 200x100');
  assert.equal(inspect(await look('click', { x: 480, y: 270 }), '%wx%h'), '960x540');
  for (const point of [{ x: 960, y: 0 }, { x: 0, y: -1 }])
    assert.match((await call('click', point)).text, /outside the picture, which is 960 × 540/);
  await look('screenshot', {});
  await act('click', { x: 480, y: 270 });
  await expectSeen(['0@960,540', '0@480,270']);
});

test('a move hovers and presses nothing', async () => {
  await show(`${CLICKS}<div style="position:fixed;left:900px;top:900px;padding:50px" onmouseenter="note('over')"></div>`);
  await act('move', { x: 950, y: 950 });
  await expectSeen(['over']);
});

test('a drag up and to the left presses, moves and releases', async () => {
  await show(`<script>
    let moves = 0;
    onmousedown = (e) => note('down ' + e.clientX + ',' + e.clientY);
    onmousemove = (e) => e.buttons && ++moves === 2 && note('moves');
    onmouseup = (e) => note('up ' + e.clientX + ',' + e.clientY);
  </script>`);
  await act('drag', { path: [[800, 700], [200, 300]] });
  await expectSeen(['down 800,700', 'moves', 'up 200,300']);
});

test('a drag moves a slider', async () => {
  await show(`<input type=range max=10 value=10 onchange="note(value)"
    style="position:fixed;left:100px;top:480px;width:1000px;height:40px;margin:0">`);
  await act('drag', { path: [[1092, 500], [400, 490]] });
  await expectSeen(['3']);
});

test('a drag does HTML drag-and-drop', async () => {
  await show(`
    <div draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'parcel')"
      style="position:fixed;left:800px;top:700px;padding:20px;background:red"></div>
    <div ondragover="event.preventDefault()" ondrop="event.preventDefault(); note(event.dataTransfer.getData('text/plain'))"
      style="position:fixed;left:200px;top:300px;padding:20px;background:blue"></div>`);
  await act('drag', { path: [[820, 720], [220, 320]] });
  await expectSeen(['parcel']);
});

test('a scroll turns the wheel that many notches, that way', async () => {
  await show(`<script>
    const total = { down: 0, up: 0, right: 0, left: 0 };
    addEventListener('wheel', (e) => {
      // The browser scrolls sideways for Shift and the wheel, which is all that a full VM's pointer has.
      const [x, y] = ${TIER === 'vm'} && e.shiftKey ? [e.wheelDeltaX || e.wheelDeltaY, 0] : [e.wheelDeltaX, e.wheelDeltaY];
      total[y < 0 ? 'down' : 'up'] += Math.abs(y) / 120;
      total[x < 0 ? 'right' : 'left'] += Math.abs(x) / 120;
      e.preventDefault();
      tell(total);
    }, { passive: false });
  </script>`);
  await act('scroll', { x: 500, y: 500, dy: 3 });
  await expectSeen({ down: 3, up: 0, right: 0, left: 0 });
  await act('scroll', { x: 500, y: 500, dy: -3 });
  await act('scroll', { x: 500, y: 500, dx: 2 });
  await act('scroll', { x: 500, y: 500, dx: -1, dy: 60 });
  await expectSeen({ down: 63, up: 3, right: 2, left: 1 });
});

test('a scroll moves the page that way', async () => {
  await show(`<div style="width:9000px;height:9000px"></div><script>onscroll = () => tell([scrollX, scrollY])</script>`);
  await act('scroll', { x: 500, y: 500, dx: 2 });
  await expectSeen([240, 0]);
  await act('scroll', { x: 500, y: 500, dy: 3 });
  await expectSeen([240, 360]);
});

for (const ms of [0, 100, 500])
  test(`a click's screenshot shows what a server answered after ${ms} ms`, async () => {
    await show(`<script>
      let clicks = 0;
      onclick = async () => {
        if (++clicks === 3) return void (location = '/slow?ms=${ms}&colour=003000');
        await fetch('/slow?ms=${ms}');
        document.documentElement.style.background = '#00' + clicks + '000';
      };
    </script>`);
    for (const colour of ['001000', '002000', '003000'])
      assert.equal(colourOf(await look('click', { x: 500, y: 500 })), colour);
  });

test("a click's screenshot shows the page that a form leads to", async () => {
  await show(`<form action="https://input.test/next"><button name=colour value=654321 style="${FILL}">Next</button></form>`);
  assert.equal(colourOf(await look('click', { x: 500, y: 500 })), '654321');
});

test("a click's screenshot shows what a slow script did", async () => {
  await show(`<script>onclick = () => {
    for (const end = Date.now() + 600; Date.now() < end; );
    document.documentElement.style.background = '#123456';
  }</script>`);
  assert.equal(colourOf(await look('click', { x: 500, y: 500 })), '123456');
});

test('a caret and a spinner do not hold up a screenshot', async () => {
  // Were they movement, the wait would run to its limit and say so.
  await show(`${FIELD}<style>@keyframes spin { to { rotate: 1turn } }</style>
    <div style="position:fixed;left:900px;top:500px;padding:16px;border:6px dotted;border-radius:50%;animation:spin 1s linear infinite"></div>`);
  assert.doesNotMatch((await call('click', { x: 500, y: 800 })).text, /still changing/);

  await show(`<style>@keyframes flash { to { background: red } } html { animation: flash 0.3s linear infinite }</style>`);
  await waitFor('a flashing page to be noticed', async () => /still changing/.test((await call('click', { x: 500, y: 800 })).text));
});

test("a page's dialog can be answered", async () => {
  await show(`<script>onclick = () => note(confirm('Sure?'))</script>`);
  await act('click', { x: 500, y: 800 });
  await waitFor('the answer', async () => (await act('key', { keys: 'Escape' }), seen));
  await expectSeen([false]);
});

test('a screen that nobody watched, or that was paused, is shown as it is now', async () => {
  await show(`<script>onclick = () => setTimeout(() => {
    document.documentElement.style.background = '#336699';
    requestAnimationFrame(() => setTimeout(note, 1000, 'drawn'));
  }, 300)</script>`);
  await act('click', { x: 500, y: 500, settle: false });
  await expectSeen(['drawn']);
  assert.equal(colourOf(await look('screenshot', {})), '336699');

  await lanes.ok(['pause', lane.name]);
  await lanes.ok(['resume', lane.name]);
  assert.equal(colourOf(await look('screenshot', {})), '336699');
});

test('many large canvases do not crash the tab', async () => {
  await show(`<body><script>onclick = () => {
    for (let i = 0; i < 12; i++) {
      const canvas = Object.assign(document.createElement('canvas'), { width: 1920, height: 1080, style: '${FILL}' });
      Object.assign(document.body.appendChild(canvas).getContext('2d'), { fillStyle: '#0000ff' }).fillRect(i, i, 1900, 1060);
    }
    requestAnimationFrame(() => requestAnimationFrame(() => note('alive')));
  }</script>`);
  await act('click', { x: 500, y: 500 });
  await expectSeen(['alive']);
  await waitFor('the canvases', async () => colourOf(await look('screenshot', {})) === '0000ff');
});
