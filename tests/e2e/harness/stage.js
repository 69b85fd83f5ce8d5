// A lane of 1920 × 1080 whose pages report what reaches them, and an MCP client for it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

import { Instance, page, pendingId, startServer, textOf, waitFor } from './index.js';

export const FILL = 'position:fixed;inset:0;width:100%;height:100%;margin:0;box-sizing:border-box';
export const FIELD = `<textarea autofocus style="${FILL}" oninput="tell(value)"></textarea>`;
const REPORTER = `<script>
  let seen = [], sending = Promise.resolve(), queued = false;
  function tell(value) {
    seen = value;
    if (!queued) sending = sending.then(() => (queued = false, fetch('/seen?' + encodeURIComponent(JSON.stringify(seen)))));
    queued = true;
  }
  requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(fetch, 0, '/drawn')));
  const note = (text) => tell([...seen, text]);
  const held = (e) => ['ctrl', 'alt', 'shift'].filter((name) => e[name + 'Key']).map((name) => name + '+').join('');
</script>`;

let content = '';
/** @type {unknown} */
export let seen;
const site = await startServer(async ({ path, url, query }) => {
  if (path === '/seen') seen = JSON.parse(decodeURIComponent(url.slice('/seen?'.length)));
  if (path === '/slow') await delay(Number(query.get('ms')));
  if (query.has('colour')) return page(`<body style="background:#${query.get('colour')}">`);
  return path === '/' ? page(REPORTER + content) : '';
});
export const lanes = new Instance();
export const lane = await lanes.newLane(['--size', '1920x1080', ...site.allow('input.test')]);
const client = await lanes.connectMcp(['--lane', lane.name]);

/** @param {string} name @param {object} args */
export async function call(name, args) {
  const result = await client.callTool({ name, arguments: args }, undefined, { timeout: 300_000 });
  const pending = pendingId(textOf(result));
  if (pending) return call('wait', { pending });

  const data = result.content.find((part) => part.type === 'image')?.data;
  return { isError: result.isError, text: textOf(result), image: data && Buffer.from(data, 'base64') };
}

/** @param {string} name @param {object} args */
export async function look(name, args) {
  const { isError, text, image } = await call(name, args);
  assert.equal(isError, false, text);
  return image;
}

/** @param {string} name @param {object} args */
export const act = (name, args) => look(name, { screenshot: false, ...args });

/** @param {string} html */
export async function show(html) {
  content = html;
  site.requests.length = 0;
  await act('navigate', { url: 'http://input.test/' });

  // The browser drops input until it has drawn a page, which an emulated one does after settling has given up.
  await site.waitForRequest('/drawn');
  seen = undefined;
}

/** @param {unknown} expected */
export async function expectSeen(expected) {
  await waitFor('the page', () => isDeepStrictEqual(seen, expected)).catch(() => assert.deepEqual(seen, expected));
}

/** @param {Buffer} image @param {string} format ImageMagick's @returns {string} */
export const inspect = (image, format) => execFileSync('identify', ['-format', format, '-'], { input: image }).toString();

/** @param {Buffer} image @returns {string} */
export const colourOf = (image) => inspect(image, '%[hex:p{100,w/2}]').toLowerCase();
