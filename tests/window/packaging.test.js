// What `meson install` gives a desktop, checked by the desktop's own validators.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { BUILD_DIR, Instance, LANES, scratchFolder } from '../e2e/harness/index.js';

const ID = 'io.github.agentlanes.Lanes';
const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const lanes = new Instance();

/** @param {string} program @param {string[]} args @param {object} [options] @returns {string} */
function run(program, args, options) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: 'utf8', env: lanes.env, ...options });
  assert.deepEqual({ status, stderr, error }, { status: 0, stderr: '', error: undefined }, stdout + stderr);
  return stdout;
}

/** @param {string[]} words @returns {string[]} what Tab offers for the last of them */
function complete(...words) {
  const script = `. data/lanes.bash; COMP_WORDS=(lanes "$@"); COMP_CWORD=$#; _lanes; echo "\${COMPREPLY[*]}"`;
  const env = { ...lanes.env, PATH: `${dirname(LANES)}:${lanes.env.PATH}` };
  return run('bash', ['-c', script, 'bash', ...words], { cwd: ROOT, env }).trim().split(' ');
}

test('the desktop file is valid', () => {
  assert.equal(run('desktop-file-validate', [join(BUILD_DIR, `data/${ID}.desktop`)]), '');
});

test('the metainfo is valid, but for the home page that the project lacks', () => {
  const { stdout } = spawnSync('appstreamcli', ['validate', '--no-net', '--format=yaml', join(BUILD_DIR, `data/${ID}.metainfo.xml`)], { encoding: 'utf8' });
  assert.match(stdout, /^Passed: /m);
  const faults = [...stdout.matchAll(/- tag: (\S+)\n\s+severity: (?:error|warning)/g)].map(([, tag]) => tag);
  assert.deepEqual(faults.filter((tag) => tag !== 'url-homepage-missing'), []);
});

test('the settings schema is valid', () => {
  run('glib-compile-schemas', ['--strict', '--dry-run', join(ROOT, 'data')]);
});

test('the manual page formats without a warning', () => {
  assert.match(run('man', ['--warnings=w', '--local-file', join(ROOT, 'data/lanes.1')]), /EXIT STATUS/);
});

test('commands and options complete', () => {
  assert.deepEqual(complete('appro'), ['approvals', 'approve']);
  assert.deepEqual(complete('new', '--name', 'x', '--tie'), ['--tier']);
});

test('the Flatpak’s stand-in for the daemon starts the one on the host', () => {
  // There is no Flatpak runtime to test in, so here "the host" is simply this machine.
  const tools = scratchFolder();
  writeFileSync(join(tools, 'flatpak-spawn'), '#!/bin/sh\n[ "$1" = --host ] && shift && exec "$@"\n', { mode: 0o755 });
  const start = (/** @type {string} */ path) => run('/bin/sh', ['-c', 'flatpak/lanesd --ready-fd 3 3>&1'], { cwd: ROOT, env: { ...lanes.env, PATH: `${tools}:${path}` } });

  assert.equal(start(`${dirname(LANES)}:${lanes.env.PATH}`), '');
  assert.ok(lanes.daemonPid());
  writeFileSync(join(tools, 'env'), '#!/bin/sh\necho not found >&2; exit 127\n', { mode: 0o755 });
  assert.match(start(lanes.env.PATH), /^This Flatpak needs Lanes to be installed on the host\. not found\n$/);
});

test('the Flatpak’s build options configure a window and nothing else', () => {
  const manifest = JSON.parse(readFileSync(join(ROOT, `flatpak/${ID}.json`), 'utf8'));
  const build = scratchFolder();
  run('meson', ['setup', '--prefix=/app', ...manifest.modules[0]['config-opts'], build, ROOT]);
  const installed = Object.values(JSON.parse(run('meson', ['introspect', '--installed', build])));
  assert.deepEqual(installed.filter((path) => /^\/app\/(bin|libexec)\//.test(path)).sort(), [
    `/app/bin/${manifest.command}`,
    '/app/libexec/lanes/lanes-window',
    '/app/libexec/lanes/lanesd',
  ]);
});
