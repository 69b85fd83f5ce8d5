// Real programs in a lane, going through the gate.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Instance, page, scratchFolder, startServer, waitFor } from './harness/index.js';

const LARGE = randomBytes(24 << 20);
const folder = scratchFolder();
const lanes = new Instance();

/** @param {import('node:http').ServerResponse} response @param {string} location */
function redirect(response, location) {
  response.writeHead(302, { location }).end();
}

/** @param {string} body @returns {string} a page that tells the server when it is on screen */
function announced(body) {
  return page(`${body}<script>onload = () => requestAnimationFrame(() => fetch('/shown' + location.pathname))</script>`);
}

const site = await startServer(({ host, path, query, body }, response) => {
  switch (host + path) {
    case 'app.test/login':
      return redirect(response, 'https://sso.test/authorize?app=1');
    case 'sso.test/authorize':
      return redirect(response, '/form');
    case 'sso.test/form':
      return announced('<link rel=stylesheet href=/sso.css><form method=post action=/session><input name=user autofocus></form>');
    case 'sso.test/session':
      return redirect(response, `https://app.test/home?${body}`);
    case 'app.test/home':
      return announced(`Hello ${query.get('user')}`);
    case 'app.test/busy':
      return announced(['ads', 'fonts', 'metrics'].map((name) => `<img src=https://${name}.test/a.png>`).join(''));
    case 'app.test/framed':
      return announced('<iframe src=https://widget.test/ style="position: fixed; inset: 0; width: 100%; height: 100%"></iframe>');
    case 'app.test/large':
      return void response.end(LARGE);
    case 'app.test/endless':
      return void response.write('first\n');
    default:
      return page('ok');
  }
});
const others = ['sso.test', 'ads.test', 'fonts.test', 'metrics.test', 'widget.test'];
const lane = await lanes.newLane([...site.allow('app.test'), ...site.map(...others)]);

/** @param {{log(): Promise<Record<string, any>[]>}} asked @returns {Promise<string[]>} */
async function questionsOf(asked) {
  return (await asked.log()).filter(({ type }) => type === 'approval').map(({ host }) => host);
}

test('a page’s third parties are named, and nobody is asked', async () => {
  const { text } = await lane.act('navigate', { url: 'https://app.test/busy' });
  await site.waitForRequest('/shown/busy');
  const said = text + (await lane.act('screenshot')).text;

  for (const host of ['ads.test', 'fonts.test', 'metrics.test']) assert.ok(said.includes(host), said);
  assert.doesNotMatch(said, /google|gstatic/);
  assert.deepEqual(await questionsOf(lane), []);
  assert.deepEqual(site.requestsFor('/a.png'), []);
  const blocked = (await lanes.json(['sites', lane.name])).filter((use) => use.blocked);
  assert.deepEqual(blocked.map(({ host }) => host).sort(), ['ads.test', 'fonts.test', 'metrics.test']);
});

test('a login through a second domain takes one approval', async () => {
  const navigation = lane.act('navigate', { url: 'https://app.test/login' });
  const approval = await lanes.waitForApproval();
  assert.equal(approval.url, 'https://sso.test/authorize?app=1');
  await lanes.approve(approval.id);
  await navigation;

  await site.waitForRequest('/shown/form');
  await lane.act('type', { text: 'ada' });
  await lane.act('key', { keys: 'Enter' });
  await site.waitForRequest('/shown/home');
  assert.equal(site.requestsFor('/home')[0].query.get('user'), 'ada');
  assert.equal(site.requestsFor('/sso.css').length, 1);
  assert.deepEqual(await questionsOf(lane), ['sso.test']);
});

test('another site’s frame asks once the agent uses it', async () => {
  await lane.act('navigate', { url: 'https://app.test/framed' });
  await site.waitForRequest('/shown/framed');
  assert.deepEqual(await lanes.approvals(), []);

  await lane.act('key', { keys: 'Tab' });
  const press = lane.act('key', { keys: 'Enter' });
  await lanes.approve((await lanes.waitForApproval(({ host }) => host === 'widget.test')).id);
  await press;
  await site.waitForRequest(({ host }) => host === 'widget.test');
});

test('a large file passes both ways unchanged', async () => {
  const command = lane.shell('curl -fsS https://app.test/large > data && curl -fsS -T data https://app.test/copy');
  const approval = await lanes.waitForApproval();
  assert.equal(approval.class, 'upload');
  assert.ok(approval.detail.includes(createHash('sha256').update(LARGE).digest('hex')));
  await lanes.approve(approval.id);

  assert.equal((await command).exit_code, 0);
  assert.ok(site.requestsFor('/copy')[0].bytes.equals(LARGE));
});

test('block cuts an open stream, and allow opens the site again', async () => {
  const stream = lane.shell('curl -sSN https://app.test/endless');
  await site.waitForRequest('/endless');
  await lanes.ok(['block', lane.name, 'app.test']);
  assert.notEqual((await stream).exit_code, 0);
  assert.match((await lane.shell('curl -s https://app.test/')).stdout, /^Lanes denied .*blocked/);

  await lanes.ok(['allow', lane.name, 'app.test']);
  const python = `python3 -c 'import urllib.request as r; print(r.urlopen("https://app.test/").status)'`;
  assert.equal((await lane.shell(python)).stdout, '200\n');
});

test('allowing a port of the host makes it appear in a running lane', async () => {
  const reaches = async () => (await lane.shell(`curl -fs http://localhost:${site.port}/`)).exit_code === 0;
  assert.equal(await reaches(), false);
  await lanes.ok(['allow', lane.name, `localhost:${site.port}`]);
  await waitFor('the port', reaches);
  await lane.remove();
});

/** @param {string} name @param {Record<string, string>} files @returns {string} the folder */
function writeTree(name, files) {
  mkdirSync(join(folder, name));
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, name, file), text);
  return join(folder, name);
}

/** A git server and a package registry with one repository and the one package that it needs. */
function startForge() {
  writeTree('package', { 'package.json': '{"name": "send", "version": "1.0.0"}', 'index.js': 'exports.answer = 42' });
  execFileSync('tar', ['czf', 'send.tgz', 'package'], { cwd: folder });
  const cwd = writeTree('app', {
    'package.json': '{"name": "app", "version": "1.0.0", "dependencies": {"send": "1.0.0"}}',
    'main.js': 'console.log(require("send").answer)',
  });
  const git = (/** @type {string[]} */ args, input) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.org', ...args], { cwd, input });
  for (const args of [['init', '-q', '-b', 'main'], ['add', '.'], ['commit', '-qm', 'Start']]) git(args);

  return startServer(({ path, bytes }, response) => {
    const send = (type, ...parts) => void response.setHeader('content-type', type).end(Buffer.concat(parts.map((part) => Buffer.from(part))));
    const version = { name: 'send', version: '1.0.0', dist: { tarball: 'https://packages.test/send/-/send-1.0.0.tgz' } };

    if (path === '/app.git/info/refs')
      return send('application/x-git-upload-pack-advertisement', '001e# service=git-upload-pack\n0000', git(['upload-pack', '--stateless-rpc', '--advertise-refs', '.']));
    if (path === '/app.git/git-upload-pack')
      return send('application/x-git-upload-pack-result', git(['upload-pack', '--stateless-rpc', '.'], bytes));
    if (path.endsWith('.tgz')) return send('application/octet-stream', readFileSync(join(folder, 'send.tgz')));
    return send('application/json', JSON.stringify(path === '/send' ? { name: 'send', versions: { '1.0.0': version } } : {}));
  });
}

test('under code, cloning, installing and running ask nothing', async () => {
  const forge = await startForge();
  // The gate is the same on every tier, and a container starts sooner.
  const policy = join(folder, 'code.json');
  writeFileSync(policy, '{"version": 1, "extends": "code", "least_tier": "container"}');
  const coder = await lanes.newLane(['--kind', 'shell', '--policy', policy, '--ask-timeout', '1s', ...forge.map('forge.test', 'packages.test')]);

  const { stdout, stderr } = await coder.shell(
    'git clone -q https://forge.test/app.git && cd app && npm install --registry https://packages.test >&2 && node main.js',
    { timeout: 240 },
  );
  assert.equal(stdout, '42\n', stderr);
  assert.ok(forge.requests.some(({ method, host }) => method === 'POST' && host === 'packages.test'), 'npm audits');
  assert.deepEqual(await questionsOf(coder), []);
});
