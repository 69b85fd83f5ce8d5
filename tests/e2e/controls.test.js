// A click or key that would activate a risky control asks first, and only what was shown is done.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Instance, page, startServer, waitFor } from './harness/index.js';

const FORM = `<form method=post action=/checkout>
  <input name=action value="buy & keep" autofocus> <textarea name=note>one\ntwo é</textarea>
  <button name=go value=1>Place order</button></form>`;
const BODY = 'action=buy+%26+keep&note=one%0D%0Atwo+%C3%A9&go=1';

const pages = {
  '/form': FORM,
  '/framed': '<h1>Shop</h1><iframe src="https://pay.test/form" style="margin: 90px; width: 600px"></iframe>',
  '/script': `<div style="cursor: pointer; width: 200px" onclick="fetch('/pressed')"><span>Delete account</span></div>`,
  '/disguised': `<button aria-label="Continue" onclick="fetch('/pressed')">Buy now</button>`,
  '/harmless': '<form action=/found><input name=q autofocus><button>Search</button></form>',
  '/swapping': `${FORM}<script>fetch('/swap').then(async (r) => { eval(await r.text()); fetch('/swapped'); })</script>`,
};

/** @type {import('node:http').ServerResponse} */
let swap;
const site = await startServer(({ path }, response) => {
  if (path === '/swap') swap = response;
  else if (path.startsWith('/setup.')) response.writeHead(200, { 'content-disposition': 'attachment' }).end('echo ran');
  else return page(pages[path] ?? 'ok');
});
const lanes = new Instance();
const lane = await lanes.newLane(site.allow('shop.test', 'pay.test'));

/** @param {string} path @param {string} [label] @returns {Promise<string>} the ref of that button */
async function open(path, label = 'Place order') {
  site.requests.length = 0;
  await lane.act('navigate', { url: `https://shop.test${path}`, screenshot: false, settle: false });
  const { text } = await lane.act('read_screen');
  return new RegExp(`button "${label}".*\\[(.+)\\]`).exec(text)?.[1] ?? assert.fail(text);
}

/** @param {string} tool @param {object} args */
const begin = (tool, args) => lane.call(tool, { ...args, screenshot: false, settle: false });

/** @param {string} script that the page runs now */
async function changePage(script) {
  (await waitFor('the page to listen', () => swap)).end(script);
  swap = undefined;
  await site.waitForRequest('/swapped');
}

for (const path of ['/form', '/framed'])
  test(`one answer covers the click and the form's request, on ${path}`, async () => {
    const click = begin('click', { ref: await open(path) });
    const approval = await lanes.waitForApproval();
    assert.equal(approval.class, 'purchase');
    assert.equal(approval.untrusted, 'Place order');
    assert.match(approval.url, /\/checkout$/);
    assert.match(approval.detail, /buy & keep/);
    assert.deepEqual(site.requestsFor('/checkout'), []);

    await lanes.approve(approval.id);
    assert.equal((await click).status, 0);
    assert.equal((await site.waitForRequest('/checkout')).body, BODY);
  });

for (const [tool, args] of [
  ['key', { keys: 'Enter' }],
  ['key', { keys: 'Tab Tab space' }],
  ['type', { text: 'more\n' }],
  ['type', { text: '\t\t ' }],
])
  test(`${tool} ${JSON.stringify(args)} asks before it presses the button`, async () => {
    await open('/form');
    const press = begin(tool, args);
    const approval = await lanes.waitForApproval();
    assert.equal(approval.untrusted, 'Place order');
    await lanes.deny(approval.id, 'Not today');
    const { status, text } = await press;
    assert.equal(status, 3);
    assert.match(text, /Not today/);
    assert.deepEqual(site.requestsFor('/checkout'), []);
  });

for (const [path, label, wanted] of [
  ['/script', 'Delete account', 'delete'],
  ['/disguised', 'Buy now', 'purchase'],
])
  test(`“${label}” asks although it is no plain button`, async () => {
    await open(path, label);
    const click = begin('click', { x: 30, y: 104 });
    const approval = await lanes.waitForApproval();
    assert.equal(approval.class, wanted);
    assert.deepEqual(site.requestsFor('/pressed'), []);
    await lanes.approve(approval.id);
    await click;
    await site.waitForRequest('/pressed');
  });

test('a drag on the spot asks as a click does', async () => {
  await open('/disguised', 'Buy now');
  const drag = begin('drag', { path: [[30, 104], [30, 104]] });
  await lanes.deny((await lanes.waitForApproval()).id);
  assert.equal((await drag).status, 3);
  assert.deepEqual(site.requestsFor('/pressed'), []);
});

test('a harmless form asks nothing', async () => {
  await open('/harmless', 'Search');
  assert.equal((await begin('type', { text: 'buy now\n' })).status, 0);
  assert.equal((await site.waitForRequest('/found')).query.get('q'), 'buy now');
});

test('a form that changes while the person decides asks again', async () => {
  const click = begin('click', { ref: await open('/swapping') });
  const first = await lanes.waitForApproval();
  await changePage(`document.querySelector('input').value = 'a yacht'`);
  await lanes.approve(first.id);

  const second = await lanes.waitForApproval(({ id }) => id !== first.id);
  assert.match(second.detail, /a yacht/);
  await lanes.deny(second.id);
  assert.equal((await click).status, 3);
  assert.deepEqual(site.requestsFor('/checkout'), []);
});

test('a harmless-looking button swapped in is not pressed', async () => {
  const click = begin('click', { ref: await open('/swapping') });
  const { id } = await lanes.waitForApproval();
  await changePage(`document.querySelector('button').textContent = 'Look at the next page'`);
  await lanes.approve(id);
  assert.match((await click).text, /control changed/);
  assert.deepEqual(site.requestsFor('/checkout'), []);
});

test('a script or package that the browser would warn about is saved under its name', async () => {
  for (const name of ['setup.sh', 'setup.deb', 'setup.py']) {
    await lane.act('navigate', { url: `https://shop.test/${name}`, screenshot: false });
    await waitFor(name, async () => (await lane.act('list_files', { path: 'Downloads' })).text.includes(name));
  }
});
