// What `meson install` gives a desktop, checked by the desktop's own validators and shells, and the
// Flatpak as far as it goes without a runtime. build-aux/test-install covers the Debian package.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, readdirSync, readlinkSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { BUILD_DIR, Instance, LANES, Process, scratchFolder, startServer, waitFor } from '../e2e/harness/index.js';

const ID = 'io.github.agentlanes.Lanes';
const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const lanes = new Instance();
const site = await startServer(() => 'reached');

/** @param {string} program @param {string[]} args @param {object} [variables] @returns {string} */
function run(program, args, variables) {
  const env = { ...lanes.env, PATH: `${dirname(LANES)}:${lanes.env.PATH}`, ...variables };
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: 'utf8', env, cwd: ROOT });
  assert.deepEqual({ status, stderr, error }, { status: 0, stderr: '', error: undefined }, stdout + stderr);
  return stdout;
}

const stage = scratchFolder();
run('meson', ['install', '--no-rebuild', '--destdir', stage, '-C', BUILD_DIR]);
const prefix = join(stage, JSON.parse(run('meson', ['introspect', '--buildoptions', BUILD_DIR])).find(({ name }) => name === 'prefix').value);
const shared = (/** @type {string} */ path) => join(prefix, 'share', path);

// Any locale but C will do to have LANGUAGE read, and this one needs none to be generated.
const locales = scratchFolder();
symlinkSync('/usr/lib/locale/C.utf8', join(locales, 'de_DE.UTF-8'));
const GERMAN = { LOCPATH: locales, LANG: 'de_DE.UTF-8' };

test('the desktop file is valid, and its icons are pictures', () => {
  assert.equal(run('desktop-file-validate', [shared(`applications/${ID}.desktop`)]), '');
  for (const icon of [`scalable/apps/${ID}.svg`, `symbolic/apps/${ID}-symbolic.svg`]) {
    const load = 'import gi, sys; gi.require_version("GdkPixbuf", "2.0"); from gi.repository.GdkPixbuf import Pixbuf; p = Pixbuf.new_from_file(sys.argv[1]); print(p.get_width(), p.get_height())';
    assert.equal(run('/usr/bin/python3', ['-c', load, shared(`icons/hicolor/${icon}`)]), icon.includes('symbolic') ? '16 16\n' : '128 128\n');
  }
});

test('the metainfo is valid but for the web site that the project lacks, and its screenshots are there', () => {
  const path = shared(`metainfo/${ID}.metainfo.xml`);
  const { stdout } = spawnSync('appstreamcli', ['validate', '--no-net', '--format=yaml', path], { encoding: 'utf8' });
  assert.match(stdout, /^Passed: /m);
  const faults = [...stdout.matchAll(/- tag: (\S+)\n\s+severity: (?:error|warning)/g)].map(([, tag]) => tag);
  assert.deepEqual(faults.filter((tag) => !['url-homepage-missing', 'web-url-expected'].includes(tag)), []);

  const screenshots = [...readFileSync(path, 'utf8').matchAll(/<image>file:\/\/(.+?)</g)].map(([, file]) => join(stage, file));
  assert.ok(screenshots.length > 0 && screenshots.every(existsSync), String(screenshots));
});

test('the settings schema is valid', () => {
  assert.ok(existsSync(shared(`glib-2.0/schemas/${ID}.gschema.xml`)));
  run('glib-compile-schemas', ['--strict', '--dry-run', shared('glib-2.0/schemas')]);
});

test('the manual page formats without a warning, and has every command', () => {
  const page = run('man', ['--warnings=w', '--local-file', shared('man/man1/lanes.1')]);
  const commands = run(LANES, ['--complete', '']).trimEnd().split('\n').map((line) => line.split('\t')[0]);
  assert.ok(commands.length > 30);
  for (const command of commands) assert.match(page, new RegExp(`^ +${command}\\b`, 'm'));
});

test('the template is current, and the German translation is complete and is used', () => {
  run('build-aux/update-po', ['--check']);
  assert.match(run(LANES, ['--help'], GERMAN), /^Aufruf: lanes/);
  assert.ok(existsSync(shared('locale/de/LC_MESSAGES/lanes.mo')));
});

test('completing starts no daemon, and runs no command', () => {
  assert.equal(run(LANES, ['--complete', 'show', '']), '');
  assert.equal(run(LANES, ['--complete', 'new', '--name', 'x', '']), '');
  assert.equal(lanes.daemonPid(), undefined);
});

test('the Flatpak’s manifest is one that flatpak-builder reads whole, with every source pinned', () => {
  const path = `flatpak/${ID}.json`;
  const written = JSON.parse(readFileSync(join(ROOT, path), 'utf8'));
  const { modules } = JSON.parse(run('flatpak-builder', ['--show-manifest', path]));
  assert.deepEqual(modules.map(({ name }) => name), written.modules.map(({ name }) => name));
  for (const { sources } of modules.slice(0, -1))
    for (const { url, sha256 } of sources) assert.match(`${url} ${sha256}`, /^https:\S+ [0-9a-f]{64}$/);
});

test('every library that Lanes needs is in the GNOME SDK or in the manifest', () => {
  const inSdk = /^(cairo|gdk-pixbuf-2.0|pangocairo|gio-.*|glib-2.0|gnutls|gtk4|json-glib-1.0|lib(adwaita-1|archive|idn2|jpeg|png|psl|seccomp|secret-1|soup-3.0)|sqlite3|xcb.*|xkbcommon)$/;
  const moduleOf = { 'gvnc-1.0': 'gtk-vnc', libisal: 'isa-l', libllhttp: 'llhttp', 'libvirt-gobject-1.0': 'libvirt-glib', slirp: 'libslirp' };
  const modules = JSON.parse(readFileSync(join(ROOT, `flatpak/${ID}.json`), 'utf8')).modules.map(({ name }) => name);
  const needed = run('grep', ['-rhoP', "\\bdependency\\('\\K[^']+", '--include=meson.build', 'src']).trimEnd().split('\n');
  assert.deepEqual(needed.filter((name) => !inSdk.test(name) && !modules.includes(moduleOf[name] ?? name)), []);
});

test('the Flatpak carries a daemon that runs on the host with no library of the host’s', async () => {
  run('flatpak/bundle', [prefix]);
  assert.deepEqual(readdirSync(join(prefix, 'libexec/lanes')).sort(), ['host', 'lanes-window', 'lanesd']);

  // Here "the host" is this machine, without the variable that Flatpak sets in the sandbox.
  const tools = scratchFolder();
  const spawn = '[ "$1" = --host ] && variable=${2#--env=} && shift 2 && exec env -u XDG_DATA_HOME $HOST_DATA "$variable" "$@"';
  writeFileSync(join(tools, 'flatpak-spawn'), `#!/bin/sh\n${spawn}\n`, { mode: 0o755 });
  const data = realpathSync(scratchFolder());
  const sandbox = { PATH: `${tools}:${lanes.env.PATH}`, XDG_DATA_HOME: data, HOST_DATA: `XDG_DATA_HOME=${dirname(lanes.dataFolder)}` };
  const startDaemon = (/** @type {object} */ more) => run('/bin/sh', ['-c', '"$0" --ready-fd 3 3>&1', join(prefix, 'libexec/lanes/lanesd')], { ...sandbox, ...more });

  mkdirSync(join(data, 'host/from-two-updates-ago'), { recursive: true });
  assert.match(startDaemon({ LANES_INSTANCE: 'not a name' }), /^LANES_INSTANCE must be .*\n$/);
  assert.equal(startDaemon({}), '');
  assert.equal(readdirSync(join(data, 'host')).length, 2);
  assert.match(run(join(data, 'host/current/lanes'), ['--help'], GERMAN), /^Aufruf: lanes/);

  const lane = await lanes.newLane(['--name', 'bundled', '--kind', 'browser', ...site.allow('site.test')]);
  assert.equal((await lane.shell('curl -s https://site.test/')).stdout, 'reached');
  assert.ok((await lane.act('screenshot')).image);

  const maps = readFileSync(`/proc/${lanes.daemonPid()}/maps`, 'utf8');
  const libraries = [...maps.matchAll(/\/\S+\.so\b\S*/g)].map(([path]) => path);
  const bundle = join(data, 'host', readlinkSync(join(data, 'host/current')));
  assert.deepEqual(libraries.filter((path) => !path.startsWith(bundle) && !path.includes('/libnss_')), []);
  for (const module of ['gio/libgiognutls.so', 'gconv/UTF-16.so']) assert.ok(libraries.includes(join(bundle, 'lib', module)), module);
});

const LINES = {
  'lanes appro': ['approvals', 'approve'],
  'lanes image s': ['save'],
  'lanes new --name x --tie': ['--tier'],
  'lanes run --tier m': ['microvm'],
  'lanes fork --count 2 b': ['bundled'],
  'lanes new --from b': ['bundled'],
};

test('bash and fish complete commands, options, tiers and lanes', () => {
  const inBash = '. "$0"; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _lanes; printf "%s\\n" "${COMPREPLY[@]}"';
  const inFish = 'source $argv[1]; complete --do-complete $argv[2]';
  const words = (/** @type {string} */ output) => output.trimEnd().split('\n').map((line) => line.split('\t')[0]);
  for (const [line, offers] of Object.entries(LINES)) {
    assert.deepEqual(words(run('bash', ['-c', inBash, shared('bash-completion/completions/lanes'), line])), offers, line);
    assert.deepEqual(words(run('fish', ['--no-config', '-c', inFish, shared('fish/vendor_completions.d/lanes.fish'), line])), offers, line);
  }
});

test('zsh completes at a terminal', async () => {
  const home = scratchFolder();
  writeFileSync(join(home, '.zshrc'), `fpath=(${shared('zsh/site-functions')} $fpath); autoload compinit; compinit -uD; PS1='ready> '`);
  const env = { ...lanes.env, ZDOTDIR: home, TERM: 'dumb', SHELL: '/bin/sh', PATH: `${dirname(LANES)}:${lanes.env.PATH}` };
  const terminal = new Process('script', ['-qefc', 'exec zsh -d', '/dev/null'], { env });
  await terminal.waitForOutput(/ready> /);
  terminal.child.stdin.write('lanes sho\tb\t--js\t\n');
  await waitFor('the completed command’s output', () => terminal.stdout.includes('"name":"bundled"'));
  terminal.child.stdin.end('exit\n');
  await terminal.done;
});
