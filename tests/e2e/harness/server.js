// Servers on loopback that record what reaches them, and the authority that signs for them.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { join } from 'node:path';
import tls from 'node:tls';

import { onCleanUp, scratchFolder } from './clean-up.js';
import { waitFor } from './wait.js';

const TLS_HANDSHAKE_BYTE = 0x16;

/**
 * @typedef {{method: string, secure: boolean, host: string, url: string, path: string,
 *            query: URLSearchParams, headers: http.IncomingHttpHeaders, bytes: Buffer,
 *            body: string, complete: boolean}} Request
 * @typedef {(request: Request, response: http.ServerResponse) => unknown} Handler
 *   Returns HTML, or nothing once it has taken the response over.
 */

/** @type {string | undefined} */
let keyFolder;
/** @type {Map<string, {key: Buffer, cert: Buffer}>} */
const certificates = new Map();

/** @param {string} name of the files @param {string[]} args */
function issue(name, args) {
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`];
  execFileSync('openssl', ['req', '-x509', '-days', '2', ...key, '-out', `${name}.pem`, ...args], {
    cwd: keyFolder,
    stdio: 'pipe',
  });
}

/** @returns {string} the test authority's certificate, for --trust-ca */
export function authorityFile() {
  if (!keyFolder) {
    keyFolder = scratchFolder();
    issue('authority', ['-subj', '/CN=Lanes test authority', '-addext', 'keyUsage=keyCertSign']);
  }
  return join(keyFolder, 'authority.pem');
}

/** @param {string} host @returns {{key: Buffer, cert: Buffer}} signed by the test authority */
export function certificateFor(host) {
  if (!certificates.has(host)) {
    const name = `server-${certificates.size}`;
    issue(name, [
      ...['-CA', authorityFile(), '-CAkey', 'authority.key', '-subj', `/CN=${name}`],
      ...['-addext', 'basicConstraints=critical,CA:FALSE'],
      ...['-addext', `subjectAltName=${net.isIP(host) ? 'IP' : 'DNS'}:${host}`],
    ]);
    const read = (/** @type {string} */ type) => readFileSync(join(keyFolder, `${name}.${type}`));
    certificates.set(host, { key: read('key'), cert: read('pem') });
  }
  return certificates.get(host);
}

/** @param {string} body @returns {string} a whole document that asks for no icon */
export function page(body) {
  return `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><title>Test</title>${body}`;
}

/** @returns {Promise<number>} a loopback port, for a program that cannot choose its own */
export async function freePort() {
  const probe = net.createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** One port that speaks both HTTP and HTTPS under any name, since --map is for every port. */
class Server {
  /** A request is here from the moment that its head arrives. @type {Request[]} */
  requests = [];
  connections = 0;
  port = 0;
  /** @type {Set<net.Socket>} */
  #sockets = new Set();

  /** @param {Handler} handler */
  constructor(handler) {
    this.handler = handler;
    const serve = this.#serve.bind(this);
    const SNICallback = (name, done) => done(null, tls.createSecureContext(certificateFor(name)));
    this.http = http.createServer({ keepAliveTimeout: 0 }, serve);
    this.https = https.createServer({ keepAliveTimeout: 0, ...certificateFor('127.0.0.1'), SNICallback }, serve);
    this.listener = net.createServer((socket) => this.#accept(socket));
  }

  /** @param {net.Socket} socket */
  #accept(socket) {
    this.connections++;
    this.#sockets.add(socket);
    socket.on('close', () => this.#sockets.delete(socket)).on('error', () => socket.destroy());
    socket.once('data', (first) => {
      const secure = first[0] === TLS_HANDSHAKE_BYTE;
      socket.pause().unshift(first);
      (secure ? this.https : this.http).emit('connection', socket);
      if (!secure) socket.resume();
    });
  }

  /** @param {http.IncomingMessage} message @returns {Request} */
  #record(message) {
    const [path, ...query] = message.url.split('?');
    const request = {
      method: message.method,
      secure: Boolean(message.socket.encrypted),
      host: (message.headers.host ?? '').replace(/:\d+$/, ''),
      url: message.url,
      path,
      query: new URLSearchParams(query.join('?')),
      headers: message.headers,
      bytes: Buffer.alloc(0),
      get body() {
        return this.bytes.toString();
      },
      complete: false,
    };
    this.requests.push(request);
    return request;
  }

  /** @param {http.IncomingMessage} message @param {http.ServerResponse} response */
  #serve(message, response) {
    const request = this.#record(message);
    const chunks = [];
    message.on('data', (chunk) => chunks.push(chunk));
    message.on('error', () => (request.bytes = Buffer.concat(chunks)));
    message.on('end', async () => {
      Object.assign(request, { bytes: Buffer.concat(chunks), complete: true });
      const html = await this.handler(request, response);
      if (typeof html !== 'string') return;
      if (!response.hasHeader('content-type')) response.setHeader('content-type', 'text/html; charset=utf-8');
      response.end(html);
    });
  }

  /**
   * Takes WebSocket handshakes and other upgrades, which are recorded too.
   * @param {(request: Request, socket: net.Socket) => void} handler
   */
  onUpgrade(handler) {
    for (const server of [this.http, this.https])
      server.on('upgrade', (message, socket) => {
        socket.on('error', () => socket.destroy());
        handler(Object.assign(this.#record(message), { complete: true }), socket);
      });
  }

  /** @param {string[]} hosts @returns {string[]} flags that put them here, without allowing them */
  map(...hosts) {
    return ['--trust-ca', authorityFile(), ...hosts.flatMap((host) => ['--map', `${host}=127.0.0.1:${this.port}`])];
  }

  /** @param {string[]} hosts @returns {string[]} flags that put them here and allow them */
  allow(...hosts) {
    return [...this.map(...hosts), ...hosts.flatMap((host) => ['--allow', host])];
  }

  /** @param {string} path @returns {Request[]} */
  requestsFor(path) {
    return this.requests.filter((request) => request.path === path);
  }

  /** @param {string | ((request: Request) => unknown)} wanted a path or a test */
  waitForRequest(wanted) {
    const matches = typeof wanted === 'string' ? (request) => request.path === wanted : wanted;
    return waitFor(`a request (${wanted})`, () => this.requests.find((one) => one.complete && matches(one)));
  }

  close() {
    this.listener.close();
    for (const socket of this.#sockets) socket.destroy();
  }
}

/** @param {Handler} [handler] @returns {Promise<Server>} */
export async function startServer(handler = () => page('ok')) {
  const server = new Server(handler);
  onCleanUp(() => server.close());
  await once(server.listener.listen(0, '127.0.0.1'), 'listening');
  server.port = server.listener.address().port;
  return server;
}
