// Has each vendor's own SDK judge what Lanes sent and what the mock answered.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import OpenAI from 'openai';

import { scratchFolder, startServer } from '../harness/index.js';
import { KEY } from './index.js';

const TYPESCRIPT = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));

const PRELUDE = `
import type Anthropic from '@anthropic-ai/sdk';
import type OpenAI from 'openai';
import type * as Gemini from '@google/genai';
// Google's types are enums and classes; on the wire they are strings and plain objects.
type Wire<T> = unknown extends T ? T : T extends string ? \`\${T}\` : T extends object ? { [K in keyof T]?: Wire<T[K]> } : T;
`;

/** For each provider: the types of a request and of a reply, and the SDK's way to send the request. */
const SDKS = {
  anthropic: {
    types: ['Anthropic.MessageCreateParamsNonStreaming', 'Anthropic.Message'],
    headers: ['anthropic-version'],
    send: (url, body) => new Anthropic({ baseURL: url, apiKey: KEY }).messages.create(body),
  },
  openai: {
    types: ['OpenAI.Responses.ResponseCreateParamsNonStreaming', "Omit<OpenAI.Responses.Response, 'output_text'>"],
    headers: ['authorization'],
    send: (url, body) => new OpenAI({ baseURL: `${url}/v1`, apiKey: KEY }).responses.create(body),
  },
  compatible: {
    types: ['OpenAI.ChatCompletionCreateParamsNonStreaming', 'OpenAI.ChatCompletion'],
    headers: ['authorization'],
    send: (url, body) => new OpenAI({ baseURL: `${url}/v1`, apiKey: KEY }).chat.completions.create(body),
  },
  gemini: {
    types: ['Wire<{ contents: Gemini.Content[]; systemInstruction: Gemini.Content; tools: Gemini.Tool[] }>', 'Wire<Gemini.GenerateContentResponse>'],
    headers: ['x-goog-api-key'],
    send: (url, { contents, ...config }, model) =>
      new GoogleGenAI({ apiKey: KEY, httpOptions: { baseUrl: url, apiVersion: 'v1beta' } }).models.generateContent({ model, contents, config }),
  },
};

/** Leaves out what is meant not to fit: unknown actions, and a member that only OpenAI's guide has. */
function forTypes(value) {
  return JSON.stringify(value, (key, item) => {
    if (item?.type === 'teleport') return { type: 'wait' };
    if (item?.type === 'computer_screenshot') return { ...item, detail: undefined };
    return typeof item === 'string' ? item.slice(0, 100) : item;
  });
}

/**
 * Compiles every exchange as a literal of the SDK's types, so that no member is missing or made up.
 * @param {{name: string, exchanges: {body: any, reply: any}[]}[]} models
 * @returns {string} the compiler's complaints
 */
export function checkTypes(models) {
  const folder = scratchFolder();
  const lines = models.flatMap(({ name, exchanges }) =>
    exchanges.flatMap(({ body, reply }) => [body, reply].map((value, side) => `((_: ${SDKS[name].types[side]}) => 0)(${forTypes(value)});`)),
  );
  symlinkSync(dirname(TYPESCRIPT), join(folder, 'node_modules'));
  writeFileSync(join(folder, 'exchanges.mts'), PRELUDE + lines.join('\n'));
  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2022'];
  const { status, stdout, stderr } = spawnSync(process.execPath, [join(TYPESCRIPT, 'bin/tsc'), ...flags, 'exchanges.mts'], { cwd: folder, encoding: 'utf8' });
  return status === 0 ? '' : stdout + stderr || 'tsc failed';
}

/**
 * Has the SDK send the longest request that Lanes sent, and compares the two on the wire.
 * @param {{name: string, dialect: {model: string}, exchanges: {request: any, body: any, reply: any}[]}} model
 */
export async function compareWithSdk({ name, dialect, exchanges }) {
  const { request, body, reply } = exchanges.reduce((a, b) => (b.request.bytes.length > a.request.bytes.length ? b : a));
  const server = await startServer((_, response) => void response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply)));
  await SDKS[name].send(`http://127.0.0.1:${server.port}`, structuredClone(body), dialect.model);

  const [theirs] = server.requests;
  const { generationConfig, ...sent } = JSON.parse(theirs.body);
  assert.equal(request.url, theirs.url);
  for (const header of SDKS[name].headers) assert.equal(request.headers[header], theirs.headers[header]);
  assert.deepEqual(body, sent);
}
