// Input and screenshots wait for a page or a browser that is slow.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { waitFor } from './harness/index.js';
import { FIELD, FILL, act, call, colourOf, expectSeen, lane, look, show } from './harness/stage.js';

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

test('a page that is busy for longer than Lanes waits is said to be', async () => {
  await show(`<script>onclick = () => {
    for (const end = Date.now() + 9000; Date.now() < end; );
    note('done');
  }</script>`);
  assert.match((await call('click', { x: 500, y: 500 })).text, /still busy/);
  await expectSeen(['done']);
});

test('a caret and a spinner do not hold up a screenshot', async () => {
  // Were they movement, the wait would run to its limit and say so.
  await show(`${FIELD}<style>@keyframes spin { to { rotate: 1turn } }</style>
    <div style="position:fixed;left:900px;top:500px;padding:16px;border:6px dotted;border-radius:50%;animation:spin 1s linear infinite"></div>`);
  assert.doesNotMatch((await call('click', { x: 500, y: 800 })).text, /still changing/);

  await show(`<style>@keyframes flash { to { background: red } } html { animation: flash 0.3s linear infinite }</style>`);
  await waitFor('a flashing page to be noticed', async () => /still changing/.test((await call('click', { x: 500, y: 800 })).text));
});
