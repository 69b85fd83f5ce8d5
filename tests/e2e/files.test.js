// The file tools, copy-in, diff, copy-out and verify, on one real lane.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';

import { Instance, scratchFolder, startServer } from './harness/index.js';

const site = await startServer();
const lanes = new Instance();
const lane = await lanes.newLane(['--kind', 'shell']);

/** @param {Record<string, string | Buffer>} files @returns {string} a new folder that holds them */
function makeFolder(files) {
  const folder = scratchFolder();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** @param {string} command @returns {Promise<string>} */
async function inLane(command) {
  const { exit_code, stdout, stderr } = await lane.shell(command);
  assert.equal(exit_code, 0, stderr);
  return stdout.trimEnd();
}

/** @param {string[]} path @returns {string} */
const read = (...path) => readFileSync(join(...path), 'utf8');

/** @param {string} command @param {string[]} args */
const run = (command, ...args) => lanes.run([command, lane.name, ...args]);

/** @param {string} command @param {string[]} args */
const json = (command, ...args) => lanes.json([command, lane.name, ...args]);

/** @param {any[]} changes @returns {string[]} */
const summarize = (changes) =>
  changes.map((c) => [c.change, c.path, c.conflict && 'conflict', c.runs_on_host && 'runs'].filter(Boolean).join(' '));

test('verify finds the walls standing, and notices a planted key', async () => {
  const findings = await json('verify');
  for (const check of ['mounts', 'interfaces', 'egress', 'credentials', 'privileges', 'clipboard', 'downloads'])
    assert.equal(findings.find((finding) => finding.check === check).health, 'ok', JSON.stringify(findings));

  await inLane('mkdir .ssh && touch .ssh/id_ed25519');
  const { status, stdout } = await run('verify');
  assert.equal(status, 1);
  assert.match(stdout, /error +credentials +.*id_ed25519/);
  await inLane('rm -r .ssh');
});

test('write_file, read_file and list_files keep text and bytes exactly', async () => {
  const content = 'Здравствуй\r\n\t$(id) 🙂';
  const bytes = randomBytes(1000).toString('base64');
  await lane.act('write_file', { path: '~/notes/a b.txt', content });
  await lane.act('write_file', { path: 'notes/raw', content: bytes, encoding: 'base64' });
  await lane.act('write_file', { path: 'notes/empty', content: '' });

  assert.equal((await lane.act('read_file', { path: '/home/agent/notes/a b.txt' })).text, content);
  assert.equal((await lane.act('read_file', { path: 'notes/raw', encoding: 'base64' })).text, bytes);
  assert.equal((await lane.act('read_file', { path: 'notes/empty' })).text, '');
  assert.deepEqual(JSON.parse((await lane.act('list_files', { path: 'notes' })).text).files, [
    { name: 'a b.txt', type: 'file', size: Buffer.byteLength(content) },
    { name: 'empty', type: 'file', size: 0 },
    { name: 'raw', type: 'file', size: 1000 },
  ]);
});

test('a long file is read in parts that split no character', async () => {
  const content = `x${'東'.repeat(40_000)}`;
  let whole = '';
  await lane.act('write_file', { path: 'long', content });
  for (let offset = 0; !Number.isNaN(offset); ) {
    const [part, rest] = (await lane.act('read_file', { path: 'long', offset })).content;
    whole += part.text;
    offset = Number(rest?.text.match(/offset (\d+)/)[1]);
  }
  assert.equal(whole, content);
});

test('the file tools say what is wrong', async () => {
  await inLane("mkfifo pipe; printf '\\377' > binary");
  for (const [tool, args, expected] of [
    ['read_file', { path: 'nowhere' }, /No such file/],
    ['read_file', { path: '.' }, /is a folder/],
    ['read_file', { path: 'pipe' }, /not an ordinary file/],
    ['read_file', { path: 'binary' }, /base64/],
    ['write_file', { path: '/etc/passwd', content: '' }, /Permission denied/],
    ['write_file', { path: 'x', content: 'no!', encoding: 'base64' }, /not base64/],
    ['list_files', { path: 'binary' }, /Not a directory/],
  ]) {
    const { isError, text } = await lane.call(tool, args);
    assert.ok(isError, text);
    assert.match(text, expected);
  }
});

test('the file tools do not get round the question about downloads', async () => {
  await inLane('echo "touch ran" > Down""loads/setup.sh; ln -s Down""loads shortcut');
  for (const [tool, args] of [
    ['read_file', { path: 'Downloads/setup.sh' }],
    ['read_file', { path: 'shortcut/setup.sh' }],
    ['write_file', { path: 'wrapper.sh', content: 'sh ~/Downloads/setup.sh\n' }],
    ['write_file', { path: 'wrapper.sh', content: btoa('sh ~/Downloads/setup.sh\n'), encoding: 'base64' }],
    ['write_file', { path: 'shortcut/setup.sh', content: '' }],
  ]) {
    const result = lane.call(tool, args);
    const approval = await lanes.waitForApproval();
    assert.equal(approval.class.replace('-', '_'), 'run_download');
    await lanes.deny(approval.id);
    assert.equal((await result).status, 3);
  }
  assert.equal(await inLane('ls wrapper.sh || echo none'), 'none');

  const allowed = lane.act('read_file', { path: 'Downloads/setup.sh' });
  await lanes.approve((await lanes.waitForApproval()).id);
  assert.equal((await allowed).text, 'touch ran\n');
  assert.match((await lane.act('list_files', { path: 'Downloads' })).text, /setup\.sh/);
});

test('copy-in leaves out keys and .env files unless told, and follows no link', async () => {
  const key = `-----BEGIN ${'PRIVATE'} KEY-----\n${'A'.repeat(64)}\n`;
  const folder = makeFolder({ 'a.txt': 'a', '.env': 'X=1', '.env.example': 'X=', 'deep/tls.txt': key, 'build/big': '' });
  symlinkSync(join(makeFolder({ outside: 'private' }), 'outside'), join(folder, 'link'));

  const [report] = await json('copy-in', folder, '--exclude', 'build');
  assert.equal(report.path, `/home/agent/${basename(folder)}`);
  assert.deepEqual(report.left_out.map(({ path }) => path), ['.env', 'deep/tls.txt']);
  assert.equal(await inLane(`cd ${report.path}; echo $(find . | LC_ALL=C sort); cat link || true`), '. ./.env.example ./a.txt ./deep ./link');

  assert.equal((await run('copy-in', join(folder, '.env'))).status, 3);
  await json('copy-in', join(folder, '.env'), 'settings/', '--include-secrets');
  assert.equal(await inLane('cat settings/.env'), 'X=1');
});

test('copy-in replaces nothing unasked', async () => {
  const folder = makeFolder({ a: 'host', b: randomBytes(2_000_000) });
  await inLane('mkdir taken; printf lane > taken/a');
  const { status, stderr } = await run('copy-in', folder, 'taken');
  assert.equal(status, 1);
  assert.match(stderr, /taken\/a” exists and differs.*--overwrite/);
  assert.equal(await inLane('ls -A taken'), 'a');
  await json('copy-in', folder, 'taken', '--overwrite');
  assert.equal(await inLane('cat taken/a'), 'host');
});

test('a lane that holds copied files may no longer read the web unasked', async () => {
  const reader = await lanes.newLane(['--kind', 'shell', '--policy', 'read-web', ...site.map('web.test')]);
  assert.equal((await reader.shell('curl -sf http://web.test/before')).exit_code, 0);

  await lanes.ok(['copy-in', reader.name, makeFolder({ a: 'a' })]);
  const after = reader.shell('curl -sf http://web.test/after');
  await lanes.deny((await lanes.waitForApproval()).id);
  assert.notEqual((await after).exit_code, 0);
  assert.deepEqual(site.requests.map(({ path }) => path), ['/before']);
  await reader.remove();
});

test('diff and copy-out bring back the changes of the lane, and keep those of the person', async () => {
  const folder = makeFolder({ 'edited.c': 'one\n\ttwo\n', gone: 'x\n', mine: 'old\n', both: 'old\n' });
  await json('copy-in', folder, 'project');
  await inLane("cd project; printf 'one\\n\\t2\\033[2J\\n' > edited.c; rm gone; echo lane > both; mkdir -p new/empty; echo n > new/file");
  for (const name of ['mine', 'both']) writeFileSync(join(folder, name), 'person\n');

  const changes = ['modified both conflict', 'modified edited.c', 'deleted gone', 'added new/empty', 'added new/file'];
  assert.deepEqual(summarize(await json('diff')), changes);
  const { stdout } = await run('diff');
  assert.ok(stdout.includes('--- a/edited.c\n+++ b/edited.c\n@@ -1,2 +1,2 @@\n one\n-\ttwo\n+\t2\ufffd[2J\n'), stdout);
  assert.match(stdout, /both +CHANGED HERE TOO/);

  const refused = await run('copy-out', 'project', folder);
  assert.equal(refused.status, 3);
  assert.match(refused.stderr, /Nothing was copied.*--overwrite/);
  assert.deepEqual(readdirSync(folder), ['both', 'edited.c', 'gone', 'mine']);

  await json('copy-out', 'project', `${folder}/`, '--overwrite', '--exclude', 'both');
  assert.deepEqual(['edited.c', 'mine', 'both', 'gone', 'new/file'].map((path) => read(folder, path)), ['one\n\t2\x1b[2J\n', 'person\n', 'person\n', 'x\n', 'n\n']);
  await json('copy-out', 'project', folder, '--overwrite', '--delete');
  assert.deepEqual(readdirSync(folder), ['both', 'edited.c', 'mine', 'new']);
  assert.deepEqual(await json('diff'), []);
});

test('copy-out flags what can run on the host, and copies it only when told', async () => {
  const folder = join(scratchFolder(), 'out');
  await inLane('mkdir -p risky/.git/hooks; cd risky; touch .git/hooks/pre-commit readme tool; chmod 4755 tool');
  assert.deepEqual(summarize(await json('diff', 'risky', folder)), ['added .git/hooks/pre-commit runs', 'added readme', 'added tool runs']);

  const { status, stdout } = await run('copy-out', 'risky', folder, '--overwrite');
  assert.equal(status, 3);
  assert.match(stdout, /pre-commit +CAN RUN HERE: Git/);
  assert.ok(!existsSync(folder));

  await json('copy-out', 'risky', folder, '--allow-runnable');
  assert.equal(statSync(join(folder, 'tool')).mode & 0o7100, 0o100);
});

test('copy-out cannot leave its folder by links or names', async () => {
  const outer = makeFolder({ 'outside/victim': 'precious', 'out/keep': '' });
  const folder = join(outer, 'out');
  symlinkSync('../outside', join(folder, 'through'));
  await inLane(`mkdir -p tricks/through; cd tricks; echo x > through/victim; ln -s /etc absolute; ln -s .. up
    ln -s . here; ln -s here/.. chain; mkfifo pipe; touch "$(printf 'line\\nbreak')"`);

  assert.deepEqual(summarize(await json('copy-out', 'tricks', folder, '--overwrite', '--allow-runnable')), [
    ...['skipped absolute', 'skipped chain', 'added here runs', 'skipped line%0Abreak', 'skipped pipe'],
    ...['skipped through/victim', 'skipped up'],
  ]);
  assert.deepEqual(readdirSync(folder), ['here', 'keep', 'through']);
  assert.equal(readlinkSync(join(folder, 'here')), '.');
  assert.equal(read(outer, 'outside/victim'), 'precious');
});

test('a yes at the terminal is for the files as they were shown', async () => {
  const folder = makeFolder({ report: 'old' });
  await inLane('printf first > report');
  for (const [meanwhile, status, content] of [['printf second > report', 1, 'old'], ['true', 0, 'second']]) {
    const terminal = lanes.startInTerminal(['copy-out', lane.name, 'report', folder]);
    await terminal.waitForOutput(/\[y\/N\] $/);
    await inLane(meanwhile);
    terminal.child.stdin.write('y\n');
    assert.equal((await terminal.done).status, status);
    assert.equal(read(folder, 'report'), content);
  }
});

test('many files and a large one make the round trip', async () => {
  const large = randomBytes(20_000_000);
  const folder = makeFolder({ large, ...Object.fromEntries(Array.from({ length: 2000 }, (_, i) => [`${i % 40}/${i}`, `${i}`])) });
  const back = scratchFolder();
  assert.equal((await json('copy-in', folder, 'many'))[0].files, 2001);
  await json('copy-out', 'many', back);
  assert.ok(readFileSync(join(back, 'large')).equals(large));
  assert.equal(read(back, '39/1999'), '1999');
});

test('a missing path or a paused lane is one clear error', async () => {
  const folder = scratchFolder();
  for (const { status, stderr } of [await run('copy-in', join(folder, 'nothing')), await run('copy-out', 'nothing', folder)]) {
    assert.equal(status, 2);
    assert.match(stderr, /nothing” does not exist/);
  }

  await lanes.ok(['pause', lane.name]);
  assert.match((await run('verify')).stderr, /is paused/);
  assert.deepEqual(readdirSync(folder), []);
});
