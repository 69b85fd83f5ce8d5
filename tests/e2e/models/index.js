// A model provider on loopback. It says what a test tells it to, and refuses what a real one would.
import assert from 'node:assert/strict';

import { startServer } from '../harness/index.js';
import anthropic from './anthropic.js';
import compatible from './compatible.js';
import gemini from './gemini.js';
import openai from './openai.js';

export const DIALECTS = { anthropic, openai, gemini, compatible };
export const KEY = 'test-key-4f1c9a';
export const RETRY_AFTER_MS = 1000;

/**
 * @typedef {{click: number[]} | {type: string} | {keys: string[]} | {scroll: number[]} |
 *           {drag: number[]} | {unknown: true} | {tool: string, args: object}} Action
 *   Points are pixels. A scroll is x, y and notches down; a drag is from x, y to x, y.
 * @typedef {{actions?: Action[], text?: string, check?: string, cutOff?: boolean, refusal?: string}} Reply
 * @typedef {Reply | {status: number} | {broken: 'connection' | 'json'}} Step
 * @typedef {{body: any, time: number, text: string, pictures: Buffer[], length: number}} Heard
 *   `text` is what is new since the model's last turn.
 *
 * @typedef {object} Dialect
 * @property {string} model
 * @property {string} keyVariable
 * @property {(request: any, body: any) => void} check throws if a rule is broken
 * @property {(body: any) => any[]} history
 * @property {(reply: Reply, id: number, size: number[]) => any} reply
 * @property {(reply: any) => any[]} replay what the next request's history must go on with
 * @property {(status: number, message: string) => any} error
 */

/** @param {unknown} value @returns {string[]} every string in it */
function stringsIn(value) {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [];
}

const PNG = /^(data:image\/png;base64,)?iVBORw0KGgo/;

/** @param {Buffer} png @returns {number[]} */
export const sizeOf = (png) => [png.readUInt32BE(16), png.readUInt32BE(20)];

class Model {
  /** Rules that Lanes broke. @type {string[]} */
  violations = [];
  /** Whole exchanges, for the SDKs to judge. @type {{request: any, body: any, reply: any}[]} */
  exchanges = [];
  /** @type {Map<string, {steps: (Step | ((heard: Heard) => Step | Promise<Step>))[], heard: Heard[], known?: any[], frame?: any}>} */
  #tasks = new Map();

  /** @param {keyof DIALECTS} name */
  constructor(name) {
    this.name = name;
    /** @type {Dialect} */
    this.dialect = DIALECTS[name];
    this.env = { [this.dialect.keyVariable]: KEY };
  }

  /** @returns {string[]} the flags of `lanes run` that choose this model */
  get flags() {
    return ['--agent', `${this.name}:${this.dialect.model}`, '--base-url', this.url];
  }

  /**
   * Each request about `task` gets the next of `steps`.
   * @param {string} task @param {(Step | ((heard: Heard) => Step | Promise<Step>))[]} steps
   * @returns {Heard[]} fills up with those requests
   */
  expect(task, steps) {
    this.#tasks.set(task, { steps: [...steps], heard: [] });
    return this.#tasks.get(task).heard;
  }

  /** A conversation only grows, under the same tools and instructions, or else it starts anew. */
  #hear(request) {
    const body = JSON.parse(request.body);
    assert.equal(request.method, 'POST');
    assert.equal(request.headers['content-type'], 'application/json');
    this.dialect.check(request, body);

    const history = this.dialect.history(body);
    const opening = stringsIn(history[0]).map((text) => text.split('\n')[0]);
    const task = [...this.#tasks].find(([text]) => opening.includes(text))?.[1];
    assert.ok(task?.steps.length, 'no request was expected');

    const frame = [body.tools, body.system, body.instructions, body.systemInstruction];
    const known = history.length > 1 ? task.known : [];
    assert.deepEqual(history.slice(0, known.length), known, 'the history was edited');
    if (known.length) assert.deepEqual(frame, task.frame, 'the tools or the instructions changed');

    const pictures = stringsIn(history).filter((text) => PNG.test(text));
    const heard = {
      body,
      time: Date.now(),
      length: history.length,
      text: stringsIn(history.slice(known.length)).filter((text) => !PNG.test(text)).join('\n'),
      pictures: pictures.map((text) => Buffer.from(text.replace(/^data:.*,/, ''), 'base64')),
    };
    task.heard.push(heard);
    return { task, heard, history, frame };
  }

  async serve(request, response) {
    const send = (status, body, headers) =>
      void response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    let turn;
    try {
      turn = this.#hear(request);
    } catch (error) {
      this.violations.push(error.message.slice(0, 2000));
      return send(400, this.dialect.error(400, error.message.slice(0, 200)));
    }

    const { task, heard, history, frame } = turn;
    const next = task.steps.shift();
    const step = typeof next === 'function' ? await next(heard) : next;
    if (step.status) {
      // Gemini names the wait in the body.
      const wait = step.status === 429 && this.name !== 'gemini' ? { 'retry-after': RETRY_AFTER_MS / 1000 } : {};
      return send(step.status, this.dialect.error(step.status, `Trouble with ${KEY}`), wait);
    }
    if (step.broken === 'json') return void response.end('<html>Bad gateway');

    const size = heard.pictures.length ? sizeOf(heard.pictures[0]) : [];
    const reply = this.dialect.reply(step.broken ? { actions: [{ type: 'LOST' }] } : step, this.exchanges.length, size);
    if (step.broken) {
      const text = JSON.stringify(reply);
      response.writeHead(200, { 'content-length': text.length + 1 });
      return void response.write(text, () => response.destroy());
    }

    this.exchanges.push({ request, body: heard.body, reply });
    if (!step.cutOff) Object.assign(task, { frame, known: [...history, ...this.dialect.replay(reply)] });
    send(200, reply);
  }
}

/** @param {keyof DIALECTS} name @returns {Promise<Model>} */
export async function startModel(name) {
  const model = new Model(name);
  model.server = await startServer((request, response) => model.serve(request, response));
  model.url = `http://127.0.0.1:${model.server.port}`;
  return model;
}
