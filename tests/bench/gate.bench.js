// A page over HTTPS, through the gate and with no proxy. The page itself times each load.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';

import { PlainDesktop, benchImage } from './baseline/index.js';
import { Instance, alternate, benchmark, page, report, startServer, waitFor } from './harness/index.js';

const RESOURCES = 100;
const SCRIPT = `loaded++; // ${randomBytes(5000).toString('hex')}`;

/** @param {string} round @returns {string} a page that reports its time, and then waits for the next */
const heavyPage = (round) =>
  page(`<script>let loaded = 0;
    onload = async () => {
      const ms = performance.now();
      location = await (await fetch('/done?' + new URLSearchParams({ ms, loaded }))).text();
    };</script>${Array.from({ length: RESOURCES }, (_, index) => `<script async src="/script?${round}-${index}"></script>`).join('')}`);

async function startSite() {
  const waiting = [];
  const site = await startServer(({ path, query }, response) => {
    if (path === '/script') response.setHeader('content-type', 'text/javascript');
    if (path !== '/done') return path === '/script' ? SCRIPT : heavyPage(query.get('round'));
    waiting.push({ query, response });
  });
  const next = () => waitFor('the page', () => waiting[0]);
  const load = async (/** @type {number} */ round) => {
    await next();
    waiting.shift().response.end(`/?round=${round}`);
    const { query } = await next();
    assert.equal(Number(query.get('loaded')), RESOURCES);
    return Number(query.get('ms'));
  };
  return { site, load };
}

benchmark('page', async () => {
  const lanes = new Instance();
  const [gated, direct] = [await startSite(), await startSite()];
  const lane = await lanes.newLane([...benchImage(), ...gated.site.allow('site.test')]);
  await lane.act('navigate', { url: 'https://site.test/', settle: false });
  await PlainDesktop.start(lanes, { port: direct.site.port, url: 'https://site.test/', session: 'openbox' });

  const samples = await alternate(20, { lanes: gated.load, direct: direct.load }, { warmUp: 3 });
  report({ name: 'An HTTPS page of 100 resources', unit: 'ms', lanes: samples.lanes, baseline: { name: 'No proxy', samples: samples.direct }, target: { ratioAtMost: 1.25 } });
});
