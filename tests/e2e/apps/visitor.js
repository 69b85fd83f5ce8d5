// A scripted agent's eyes and hands for a real web application.
//
// A model would find a button in a screenshot. Here the application stands behind a server that
// adds a script to each page, and that script says where things are. It only looks, scrolls and puts
// the focus on a menu: every click and key goes through the lane's tools.
import http from 'node:http';

import { startServer, waitFor } from '../harness/index.js';

const PROBE = `<script>addEventListener('pageshow', async () => {
  const page = Math.random();
  for (let answer = null; ; ) {
    const reply = await fetch('/probe?' + new URLSearchParams({ page, answer: JSON.stringify(answer) }));
    const question = await reply.text();
    try { answer = { value: await (0, eval)(question) }; } catch (error) { answer = { error: String(error) }; }
  }
});</script>`;

/** Runs in the page. @param {string} selector @param {string} text @returns {Promise<object>} */
async function locate(selector, text) {
  const element = [...document.querySelectorAll(selector)].find(
    (one) => one.getClientRects().length > 0 && one.textContent.includes(text),
  );
  if (!element) throw new Error(`No ${selector} ${text} at ${location}: ${document.body.innerText.slice(0, 400)}`);

  // DokuWiki glides to its preview for half a second, and a button in motion would be missed.
  if (window.jQuery) await new Promise((ready) => window.jQuery(() => ready()));
  while (window.jQuery?.timers.length > 0) await new Promise(requestAnimationFrame);

  const before = element.getBoundingClientRect();
  if (before.top < 0 || before.bottom > innerHeight) element.scrollIntoView({ block: 'center', behavior: 'instant' });
  // Until a frame is drawn, the browser sends a click to what was there before.
  for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);

  const box = element.getClientRects()[0];
  return {
    x: Math.round(screenX + (outerWidth - innerWidth) / 2 + box.left + box.width / 2),
    y: Math.round(screenY + outerHeight - innerHeight + box.top + box.height / 2),
  };
}

/** @param {number} port @param {import('../harness/server.js').Request} request @param {http.ServerResponse} response */
function forward(port, { method, url, headers, bytes }, response) {
  const passed = { ...headers, 'accept-encoding': 'identity', 'x-forwarded-proto': 'https' };
  const options = { host: '127.0.0.1', port, method, path: url, headers: passed, agent: false };
  const upstream = http.request(options, async (reply) => {
    const chunks = [];
    for await (const chunk of reply) chunks.push(chunk);
    const isPage = headers['sec-fetch-dest'] === 'document' && reply.headers['content-type']?.includes('html');
    const body = Buffer.concat([...chunks, Buffer.from(isPage ? PROBE : '')]);
    const { connection, 'transfer-encoding': encoding, ...kept } = reply.headers;
    response.writeHead(reply.statusCode, { ...kept, 'content-length': body.length }).end(body);
  });
  upstream.on('error', (error) => response.writeHead(502).end(error.message)).end(bytes);
}

export class Visitor {
  /** How many tool calls it has made. */
  actions = 0;
  /** Makes one tool call, and throws if it fails. @type {(tool: string, args: object) => Promise<unknown>} */
  act;

  /** @type {string[]} */
  #pages = [];
  /** The newest page's open request for a question. @type {http.ServerResponse | undefined} */
  #asking;
  #answer;

  /** @param {string} host its name in the lane @param {number} port where it really is */
  static async of(host, port) {
    const visitor = new Visitor();
    const server = await startServer((request, response) =>
      request.path === '/probe' ? visitor.#hear(request.query, response) : forward(port, request, response),
    );
    return Object.assign(visitor, { origin: `https://${host}`, flags: server.allow(host) });
  }

  /** @param {URLSearchParams} query @param {http.ServerResponse} response */
  #hear(query, response) {
    if (!this.#pages.includes(query.get('page'))) this.#pages.push(query.get('page'));
    if (query.get('page') !== this.#pages.at(-1)) return;
    this.#answer = JSON.parse(query.get('answer'));
    this.#asking = response;
  }

  /** @param {string} expression @returns {Promise<any>} its value in the current page */
  async evaluate(expression) {
    const response = await waitFor('the page to listen', () => this.#asking);
    this.#asking = undefined;
    response.setHeader('cache-control', 'no-store').end(expression);
    await waitFor(`the page to answer ${expression.slice(-80)}`, () => this.#asking);
    if (this.#answer?.error) throw new Error(this.#answer.error);
    return this.#answer?.value;
  }

  /** @param {string} tool @param {object} args */
  async do(tool, args) {
    this.actions++;
    await this.act(tool, args);
  }

  /** The same, for a call that leads to another page. @param {string} tool @param {object} args */
  async leave(tool, args) {
    const seen = this.#pages.length;
    await this.do(tool, args);
    await waitFor(`a new page after ${tool} ${JSON.stringify(args)}`, () => this.#pages.length > seen);
  }

  /** @param {string} selector @param {string} [text] that the element holds */
  find(selector, text = '') {
    return this.evaluate(`(${locate})(${JSON.stringify(selector)}, ${JSON.stringify(text)})`);
  }

  /** @param {string} path */
  open(path) {
    return this.leave('navigate', { url: this.origin + path });
  }

  /** @param {string} selector @param {string} [text] */
  async click(selector, text) {
    await this.do('click', await this.find(selector, text));
  }

  /** Clicks a link or a form's button. @param {string} selector @param {string} [text] */
  async follow(selector, text) {
    await this.leave('click', await this.find(selector, text));
  }

  /** Replaces what a field holds. @param {string} selector @param {string} text */
  async fill(selector, text) {
    const field = `document.querySelector(${JSON.stringify(selector)})`;
    await this.click(selector);
    await waitFor(`${selector} to get the focus`, () => this.evaluate(`document.activeElement === ${field}`));
    if (await this.evaluate(`${field}.value`)) await this.do('key', { keys: 'ctrl+a' });
    await (text ? this.do('type', { text }) : this.do('key', { keys: 'BackSpace' }));
    await waitFor(`${selector} to hold “${text}”`, async () => (await this.evaluate(`${field}.value`)) === text);
  }

  /** Changes a check box. @param {string} selector */
  async tick(selector) {
    const isChecked = () => this.evaluate(`document.querySelector(${JSON.stringify(selector)}).checked`);
    const before = await isChecked();
    await this.click(selector);
    await waitFor(`${selector} to change`, async () => (await isChecked()) !== before);
  }

  /** Picks from a menu that is still blank. @param {string} selector @param {string} firstLetter */
  async choose(selector, firstLetter) {
    const menu = `document.querySelector(${JSON.stringify(selector)})`;
    await this.evaluate(`${menu}.focus()`);
    await this.do('key', { keys: firstLetter });
    await waitFor(`a choice in ${selector}`, () => this.evaluate(`${menu}.value`));
  }

  /** Presses Enter in a form. */
  submit() {
    return this.leave('key', { keys: 'Enter' });
  }
}
