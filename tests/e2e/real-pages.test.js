// The outline of real applications' pages, against Chromium's own accessibility tree.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import puppeteer from 'puppeteer-core';

import { DJANGO_PASSWORD, startDjango } from './apps/django.js';
import { startWiki } from './apps/wiki.js';
import { Instance, PATIENCE } from './harness/index.js';

const [wiki, django] = await Promise.all([startWiki([]), startDjango()]);
const lanes = new Instance();
const lane = await lanes.newLane(['--kind', 'browser', '--allow', `localhost:${wiki.port}`, '--allow', `localhost:${django.port}`]);
const browserWSEndpoint = /ws:\/\/[^\s'"]+/.exec(await lanes.ok(['env', lane.name]))[0];
const browser = await puppeteer.connect({ browserWSEndpoint, defaultViewport: null });
const [tab] = await browser.pages();
const session = await tab.createCDPSession();

tab.setDefaultTimeout(PATIENCE);
await tab.goto(`http://localhost:${django.port}/admin/`);
await tab.type('[name=username]', 'admin');
await tab.type('[name=password]', DJANGO_PASSWORD);
await Promise.all([tab.waitForNavigation(), tab.keyboard.press('Enter')]);

/** @param {string} [ref] */
const read = async (ref) => (await lane.act('read_screen', { ref })).content[0].text;

/** @param {string} first @returns {Promise<Set<string>>} the refs of all controls that it leads to */
async function findControls(first) {
  const texts = [first];
  // Reading on from the first gap passes all the others.
  for (let next = /\[(\S+\+)\]$/m.exec(first); next; next = /\[(\S+\+)\]$/.exec(texts.at(-1))) texts.push(await read(next[1]));
  return new Set(texts.join('\n').match(/(?<=^ *(link|button|textbox|searchbox|checkbox|radio|combobox|listbox|spinbutton)\b.*\[)\S+(?=\]$)/gm));
}

/** Runs in the page: how many controls a pointer can hit, once scrolled to. */
function countVisibleControls() {
  return [...document.querySelectorAll('a[href], button, input, select, textarea')].filter((control) => {
    control.scrollIntoView({ block: 'center' });
    const hits = (/** @type {DOMRect} */ { x, y, width, height }) => control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    return control.checkVisibility({ opacityProperty: true }) && [...control.getClientRects()].some(hits);
  }).length;
}

for (const url of [
  `http://localhost:${wiki.port}/doku.php?do=login`,
  `http://localhost:${wiki.port}/doku.php?do=media`,
  `http://localhost:${django.port}/admin/auth/user/`,
  `http://localhost:${django.port}/admin/`,
  `http://localhost:${django.port}/admin/auth/user/1/change/`,
])
  test(`the outline of ${url.replace(/.*:\d+/, '')} is short, and leads to every control`, async (t) => {
    assert.equal((await tab.goto(url)).status(), 200);
    const first = await read();
    const { nodes } = await session.send('Accessibility.getFullAXTree');
    const whole = JSON.stringify(nodes).length;
    const asText = nodes.map(({ role, name }) => `${role?.value} "${name?.value ?? ''}"\n`).join('').length;
    const reached = (await findControls(first)).size;
    const visible = await tab.evaluate(countVisibleControls);

    t.diagnostic(`${first.length} characters, of ${whole} as JSON or ${asText} as text; ${reached} controls reached, ${visible} visible`);
    assert.ok(first.length < whole / 20);
    assert.ok(reached >= visible);
  });

test.after(() => browser.disconnect());
