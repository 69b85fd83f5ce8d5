// The input and screen tools against the real browser, which reports what reaches it.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { waitFor } from './harness/index.js';
import { FIELD, FILL, act, call, colourOf, expectSeen, inspect, lane, lanes, look, seen, show } from './harness/stage.js';

await show('<script>onclick = () => tell(1080 - innerHeight)</script>');
await act('click', { x: 500, y: 500 });
/** Where the page begins on the screen. */
const TOP = await waitFor('the page', () => seen);

const CLICKS = `<script>
  onmousedown = (e) => note(held(e) + e.button + '@' + e.screenX + ',' + e.screenY);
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

test('a click arrives in the very corner', async () => {
  const grab = `from ctypes import *
x11 = CDLL("libX11.so.6")
x11.XOpenDisplay.restype = c_void_p
display, event = c_void_p(x11.XOpenDisplay(None)), (c_int * 48)()
assert x11.XGrabPointer(display, c_ulong(x11.XDefaultRootWindow(display)), 0, 4, 1, 1, c_ulong(), c_ulong(), c_ulong()) == 0
print("ready", flush=True)
x11.XNextEvent(display, event)
print("pressed at", *event[18:20])`;
  const output = async () => (await lane.shell('cat corner')).stdout;
  await lane.shell(`python3 -c '${grab}' >corner`, { background: true });
  await waitFor('the grab', async () => /ready/.test(await output()));
  await act('click', { x: 0, y: 0, settle: false });
  assert.equal(await waitFor('the press', async () => /pressed at .*/.exec(await output())?.[0]), 'pressed at 0 0');
});

test('clicks arrive at zero, twice at one point, and with buttons and modifiers', async () => {
  await show(CLICKS);
  for (const args of [
    { x: 0, y: 200 },
    { x: 0, y: 200 },
    { x: 1919, y: 1079, button: 'right' },
    { x: 300, y: 300, modifiers: ['ctrl', 'Shift'] },
    { x: 400, y: 300, count: 2 },
  ])
    await act('click', { ...args, settle: false });
  await expectSeen(['0@0,200', '0@0,200', '2@1919,1079', 'ctrl+shift+0@300,300', '0@400,300', '0@400,300']);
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
  await show(`${CLICKS}<div style="position:fixed;left:900px;top:${900 - TOP}px;padding:50px" onmouseenter="note('over')"></div>`);
  await act('move', { x: 950, y: 950 });
  await expectSeen(['over']);
});

test('a drag up and to the left presses, moves and releases', async () => {
  await show(`<script>
    let moves = 0;
    onmousedown = (e) => note('down ' + e.screenX + ',' + e.screenY);
    onmousemove = (e) => e.buttons && ++moves === 2 && note('moves');
    onmouseup = (e) => note('up ' + e.screenX + ',' + e.screenY);
  </script>`);
  await act('drag', { path: [[800, 700], [200, 300]] });
  await expectSeen(['down 800,700', 'moves', 'up 200,300']);
});

test('a drag moves a slider', async () => {
  await show(`<input type=range max=10 value=10 onchange="note(value)"
    style="position:fixed;left:100px;top:${480 - TOP}px;width:1000px;height:40px;margin:0">`);
  await act('drag', { path: [[1092, 500], [400, 490]] });
  await expectSeen(['3']);
});

test('a drag does HTML drag-and-drop', async () => {
  await show(`
    <div draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'parcel')"
      style="position:fixed;left:800px;top:${700 - TOP}px;padding:20px;background:red"></div>
    <div ondragover="event.preventDefault()" ondrop="event.preventDefault(); note(event.dataTransfer.getData('text/plain'))"
      style="position:fixed;left:200px;top:${300 - TOP}px;padding:20px;background:blue"></div>`);
  await act('drag', { path: [[820, 720], [220, 320]] });
  await expectSeen(['parcel']);
});

test('a scroll turns the wheel that many notches, that way', async () => {
  await show(`<script>
    const total = { down: 0, up: 0, right: 0, left: 0 };
    addEventListener('wheel', (e) => {
      total[e.wheelDeltaY < 0 ? 'down' : 'up'] += Math.abs(e.wheelDeltaY) / 120;
      total[e.wheelDeltaX < 0 ? 'right' : 'left'] += Math.abs(e.wheelDeltaX) / 120;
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
