// read_screen, click by ref and browser_log, on a desktop and on a headless browser.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Instance, page, startServer, waitFor } from './harness/index.js';

const chapters = Array.from({ length: 40 }, (_, i) => `<h2>Chapter ${i}</h2><p>${'Some words. '.repeat(60)}<a href="/go/${i}">Link ${i}</a></p>`);
const pages = {
  '/form': `<main><h1>Sign <b>in</b></h1><p>Say "hi" <i>here</i> [e1]</p>
    <label>Name <input value=Ada></label> <label>Secret <input type=password value=hunter2></label>
    <label><input type=checkbox checked> Remember</label>
    <select aria-label=Size><option>S<option selected>M</select>
    <button disabled>Later</button><div id=host></div></main>
    <p hidden>HIDDEN<p style="visibility: hidden">HIDDEN<p style="opacity: 0">HIDDEN
    <p style="font-size: 0">HIDDEN<p style="color: white">HIDDEN<p style="color: transparent">HIDDEN
    <p style="position: absolute; left: -9999px">HIDDEN<p style="height: 0; overflow: hidden">HIDDEN</p>
    <details><summary>More</summary>HIDDEN</details>
    <script>host.attachShadow({ mode: 'open' }).innerHTML = '<a href=/go/shadow>Shadow</a>'</script>`,
  '/long': `${chapters.join('')}<iframe src="https://other.test/inner"></iframe>`,
  '/inner': '<p style="height: 900px"></p><a href="/go/inner">Inner</a>',
  '/log': `<script>console.warn('careful', { n: 1 }, '\\ud800\\0'); fetch('/missing'); fetch('https://elsewhere.test/x').catch(() => {})</script>
    <script>null.boom</script>`,
  '/dialog': `<button onclick="fetch('/answer?' + confirm('Sure?'))">Try</button>`,
};
const site = await startServer(({ path }, response) => {
  if (path === '/missing') response.statusCode = 404;
  return page(pages[path] ?? 'ok');
});
const lanes = new Instance();
const QUICK = { screenshot: false, settle: false };

/** @param {string} outline @param {string} label */
const refOf = (outline, label) => new RegExp(`"${label}".*\\[(.+)\\]`).exec(outline)?.[1] ?? assert.fail(outline);

for (const kind of ['desktop', 'browser'])
  test(`a lane of the kind ${kind}`, async (t) => {
    const lane = await lanes.newLane(['--kind', kind, ...site.allow('site.test', 'other.test'), ...site.map('elsewhere.test')]);
    const read = async (/** @type {object} */ args) => (await lane.act('read_screen', args)).content[0].text;
    const open = async (/** @type {string} */ path) => {
      site.requests.length = 0;
      await lane.act('navigate', { url: `https://site.test${path}`, ...QUICK });
      return read();
    };

    await t.test('the outline has what can be seen, and no password', async () => {
      const outline = await open('/form');
      assert.equal(
        outline.replace(/ \[e\d+\]$/gm, ' [ref]'),
        [
          'page "Test" url=https://site.test/form',
          'main [ref]',
          ' heading "Sign in"',
          ' "Say \\"hi\\" here [e1]"',
          ' "Name"',
          ' textbox "Name" value="Ada" [ref]',
          ' "Secret"',
          ' textbox "Secret" password, filled in [ref]',
          ' checkbox "Remember" checked [ref]',
          ' "Remember"',
          ' combobox "Size" value="M" options=["S","M"] [ref]',
          ' button "Later" disabled [ref]',
          ' link "Shadow" [ref]',
          'group [ref]',
          ' button "More" [ref]',
        ].join('\n'),
      );
      assert.equal(await read(), outline);
      assert.match(await read({ depth: 1 }), /^main \(\d+ inside\) \[e\d+\]$/m);
    });

    await t.test('a ref is clicked, and names nothing on the next page', async () => {
      const ref = refOf(await read(), 'Shadow');
      await lane.act('click', { ref, ...QUICK });
      await site.waitForRequest('/go/shadow');
      await open('/form');
      const { status, text } = await lane.call('click', { ref });
      assert.equal(status, 2);
      assert.match(text, /Call read_screen again/);
    });

    await t.test('every link of a long page can be reached from its first outline', async () => {
      let all = await open('/long');
      assert.ok(all.length < 4000);
      for (let next = /\[(e\d+\+)\]/.exec(all); next; ) {
        const more = await read({ ref: next[1] });
        all += more;
        next = /\[(e[\d.]+\+)\]$/.exec(more);
      }
      chapters.forEach((_, i) => refOf(all, `Link ${i}`));
      await lane.act('click', { ref: refOf(all, 'Inner'), ...QUICK });
      await site.waitForRequest('/go/inner');
      await lane.act('click', { ref: refOf(all, 'Link 20'), ...QUICK });
      await site.waitForRequest('/go/20');
    });

    await t.test('a dialog is read out, and Enter accepts it', async () => {
      await lane.act('click', { ref: refOf(await open('/dialog'), 'Try'), ...QUICK });
      await waitFor('the dialog', async () => /^dialog "Sure\?"/.test(await read()));
      await lane.act('screenshot');
      await lane.act('key', { keys: 'Enter', ...QUICK });
      assert.ok((await site.waitForRequest('/answer')).query.has('true'));
    });

    await t.test('the log has messages, exceptions and requests, each once', async () => {
      await open('/log');
      let log = '';
      await waitFor('both requests', async () => /404/.test((log += (await lane.act('browser_log')).text)) && /elsewhere/.test(log));
      assert.match(log, /^warning: careful Object \{n: 1\} \ufffd\ufffd \(https:\/\/site.test\/log:1\)$/m);
      assert.match(log, /^exception: Uncaught TypeError.*boom/m);
      assert.match(log, /^request: .*404.*\/missing\)/m);
      assert.doesNotMatch((await lane.act('browser_log')).text, /careful/);
    });

    await lane.remove();
  });
