// How build-aux/common.sh installs packages, with stand-ins for the system's tools.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { scratchFolder } from '../e2e/harness/clean-up.js';

const APT = `
  dpkg-query() { printf '%s\\n' 'installed gcc c-compiler' 'installed nodejs npm (= 1), x' 'config-files podman '; }
  apt-get() { :; }
  apt-cache() { [ "$2" = old ] && echo '  Candidate: 1.0' || echo '  Candidate: (none)'; }
  sudo() { :; }
  apt_get() { echo "apt-get $*"; }`;

/** @param {string} standIns shell functions @param {string[]} packages */
function install(standIns, packages) {
  const folder = join(scratchFolder(), 'build-aux');
  mkdirSync(join(folder, 'packages'), { recursive: true });
  copyFileSync(new URL('../../build-aux/common.sh', import.meta.url), join(folder, 'common.sh'));
  writeFileSync(join(folder, 'packages/some.txt'), ['# A comment', '', ...packages, ''].join('\n'));

  const script = `set -euo pipefail; . ./common.sh; ${standIns}; install_packages some`;
  const { status, stdout, stderr } = spawnSync('bash', ['-c', script, 'run'], { cwd: folder, encoding: 'utf8' });
  return { status, stdout, stderr };
}

test('with everything installed or provided, nothing is run and nothing is said', () => {
  assert.deepEqual(install(APT, ['gcc', 'npm', 'clang|gcc']), { status: 0, stdout: '', stderr: '' });
});

test('what is missing is named, and the first alternative that exists is installed', () => {
  assert.deepEqual(install(APT, ['gcc', 'podman', 'new|old|older']), {
    status: 0,
    stdout: 'apt-get update\napt-get install --no-install-recommends old podman\n',
    stderr: 'run: Installing new or old or older podman\n',
  });
});

test('a failed installation gives the command to run by hand', () => {
  const { status, stderr } = install(`${APT}; apt_get() { return 100; }`, ['podman']);
  assert.equal(status, 4);
  assert.match(stderr, /As root, run: apt-get install --no-install-recommends podman\n$/);
});

test('without apt, the packages are listed and the script goes on', () => {
  const { status, stderr } = install('has_apt() { false; }', ['podman', 'gcc']);
  assert.equal(status, 0);
  assert.match(stderr, /Install its equivalents.*\ngcc podman\n$/);
});
