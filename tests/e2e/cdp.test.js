// Real Playwright and Puppeteer on LANES_CDP_URL.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { chromium } from 'playwright-core';
import puppeteer from 'puppeteer-core';

import { Instance, PATIENCE, page, startServer, waitFor } from './harness/index.js';

const FORM = '<form method=post action=/saved><input name=title><select name=size><option>S<option>M</select><button>Save</button></form>';
const site = await startServer(({ path }) => page(path === '/' ? FORM : 'Done'));
const lanes = new Instance();

/** @param {string} kind */
async function newLane(kind) {
  const lane = await lanes.newLane(['--kind', kind, ...site.allow('site.test'), ...site.map('other.test')]);
  const url = /ws:\/\/[^\s'"]+/.exec(await lanes.ok(['env', lane.name]))[0];
  return { lane, url };
}

/** @param {string} url */
async function connect(url) {
  const browser = await chromium.connectOverCDP(url, { timeout: PATIENCE });
  browser.contexts()[0].setDefaultTimeout(PATIENCE);
  return { browser, tab: browser.contexts()[0].pages()[0] };
}

const desktop = await newLane('desktop');
const headless = await newLane('browser');

for (const [kind, { lane, url }] of Object.entries({ desktop, headless })) {
  test(`Playwright fills in a form in a ${kind} lane`, async () => {
    const { browser, tab } = await connect(url);
    await tab.goto('https://site.test/');
    await tab.fill('[name=title]', `Playwright 東京 ${kind}`);
    await tab.selectOption('[name=size]', 'M');
    assert.match((await lane.act('read_screen')).text, /value="Playwright 東京/);
    assert.ok((await tab.screenshot()).length > 0);
    await tab.click('text=Save');
    await site.waitForRequest(({ body }) => body === `title=Playwright+%E6%9D%B1%E4%BA%AC+${kind}&size=M`);
    await browser.close();
  });

  test(`Puppeteer does too, and its close() leaves the ${kind} browser running`, async () => {
    const browser = await puppeteer.connect({ browserWSEndpoint: url, defaultViewport: null });
    const tab = await browser.newPage();
    await tab.goto('https://site.test/', { timeout: PATIENCE });
    await tab.type('[name=title]', kind);
    await Promise.all([tab.waitForNavigation({ timeout: PATIENCE }), tab.click('button')]);
    await site.waitForRequest(({ body }) => body === `title=${kind}&size=S`);
    await browser.close();
    assert.match((await lane.act('read_screen')).text, /"Done"/);
  });
}

const { lane, url } = headless;

test('the gate still asks, and files stay out of reach', async () => {
  const { browser, tab } = await connect(url);
  const visit = tab.goto('https://other.test/away');
  await lanes.deny((await lanes.waitForApproval()).id);
  assert.equal((await visit).status(), 403);
  assert.deepEqual(site.requestsFor('/away'), []);

  await assert.rejects(tab.goto('file:///etc/hostname'), /Lanes refused Page.navigate/);
  await browser.close();
  assert.ok((await lane.log()).some(({ summary }) => summary === 'Opened https://other.test/away over DevTools'));
});

test('a command waits while the lane is paused', async () => {
  const { browser, tab } = await connect(url);
  await tab.goto('https://site.test/');
  await lanes.ok(['pause', lane.name]);
  const visit = tab.goto('https://site.test/later');
  assert.equal((await lane.show()).control, 'paused');
  assert.deepEqual(site.requestsFor('/later'), []);
  await lanes.ok(['resume', lane.name]);
  await visit;
  await browser.close();
});

test('only the lane’s token opens it, and not from a web page', async () => {
  await assert.rejects(chromium.connectOverCDP(url.replace(/token=.*/, 'token=wrong')), /401/);
  await assert.rejects(chromium.connectOverCDP(url, { headers: { Origin: 'https://site.test' } }), /403/);
});

test('a takeover disconnects the client, and what the page logged is kept from the agent', async () => {
  const { browser, tab } = await connect(desktop.url);
  await tab.evaluate(() => console.log('private'));

  desktop.lane.takeOverAndLeave();
  await waitFor('the disconnection', () => !browser.isConnected());
  await waitFor('the pause', async () => (await desktop.lane.show()).control === 'paused');
  await lanes.ok(['resume', desktop.lane.name]);
  assert.match((await desktop.lane.act('browser_log')).text, /^A person has had the lane/);
});

test('the client is disconnected when the lane ends', async () => {
  const { browser } = await connect(url);
  await lane.remove();
  await waitFor('the disconnection', () => !browser.isConnected());
});
