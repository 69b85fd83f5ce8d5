// An SSH host for one test file: its own sshd, keys and ssh configuration, behind a Link.
import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { onCleanUp, scratchFolder } from './clean-up.js';
import { Link, RELAY } from './link.js';
import { allPids, readProc, signalEach } from './proc.js';
import { Process } from './process.js';

const SCRIPT = fileURLToPath(new URL('sshd-apart', import.meta.url));

export class SshHost {
  url = 'ssh://far';
  folder = scratchFolder();
  /** @type {Link} */
  link;

  /** @param {Record<string, string>} [environment] of what runs on it */
  static async start(environment = {}) {
    const host = new SshHost();
    const path = (/** @type {string} */ name) => join(host.folder, name);

    for (const key of ['host-key', 'key', 'stranger']) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', path(key)]);
    copyFileSync(path('key.pub'), path('authorized_keys'));
    writeFileSync(
      path('sshd_config'),
      `ListenAddress 127.0.0.1:2222\nHostKey ${path('host-key')}\nAuthorizedKeysFile ${path('authorized_keys')}\n` +
        `StrictModes no\nPidFile none\nPasswordAuthentication no\nForceCommand sh ${path('hand-over')}\n`,
    );
    host.setEnvironment(environment);
    onCleanUp(() => host.#remove());

    const sshd = new Process('bash', [SCRIPT, host.folder, process.execPath, RELAY]);
    onCleanUp(() => sshd.child.stdin.destroy());
    await sshd.waitForOutput(/Server listening/);
    await sshd.waitForOutput(/door/);
    host.link = await Link.to(path('door'));
    host.config = host.writeConfig('config');
    return host;
  }

  /** @param {Record<string, string>} environment */
  setEnvironment(environment) {
    const variables = { XDG_CACHE_HOME: join(this.folder, 'cache'), G_DEBUG: 'fatal-criticals', ...environment };
    writeFileSync(join(this.folder, 'environment'), Object.entries(variables).map(([name, value]) => `export ${name}='${value}'\n`).join(''));
  }

  /**
   * A person's ssh configuration, and a careless one: it forwards the agent and takes any host key.
   * @param {string} name @param {{key?: string, hostKey?: string | null}} [faults] @returns {string} its path
   */
  writeConfig(name, { key = 'key', hostKey = 'host-key' } = {}) {
    const path = join(this.folder, name);
    writeFileSync(`${path}.hosts`, hostKey ? `far ${readFileSync(join(this.folder, `${hostKey}.pub`), 'utf8')}` : '');
    writeFileSync(
      path,
      `Host far\nHostName 127.0.0.1\nPort ${this.link.port}\nHostKeyAlias far\nUserKnownHostsFile ${path}.hosts\n` +
        `GlobalKnownHostsFile /dev/null\nIdentityFile ${join(this.folder, key)}\nIdentitiesOnly yes\n` +
        'ForwardAgent yes\nStrictHostKeyChecking no\n',
    );
    return path;
  }

  /** @param {import('./instance.js').Instance} lanes @param {string} name @param {string[]} [flags] */
  addTo(lanes, name, flags = []) {
    return lanes.ok(['host', 'add', name, this.url, '--ssh-config', this.config, ...flags]);
  }

  /** @returns {{pid: number, tenant: string}[]} each lanes-host that stays on it */
  residents() {
    return allPids()
      .map((pid) => ({ pid, words: readProc(pid, 'cmdline').split('\0') }))
      .filter(({ words }) => words[0]?.startsWith(this.folder) && words[4] === 'serve')
      .map(({ pid, words }) => ({ pid, tenant: words[5] }));
  }

  /** @returns {string[]} each name under which something has run on it */
  tenants() {
    const commands = readdirSync(this.folder).filter((name) => name.startsWith('command.'));
    return [...new Set(commands.flatMap((name) => /from-[0-9a-f]+/.exec(readFileSync(join(this.folder, name), 'utf8')) ?? []))];
  }

  /** @param {string} tenant */
  stateFolder(tenant) {
    return join(process.env.XDG_STATE_HOME ?? join(homedir(), '.local/state'), 'lanes', tenant);
  }

  #remove() {
    signalEach(this.residents().map(({ pid }) => pid), 'SIGTERM');
    for (const tenant of this.tenants())
      for (const folder of [this.stateFolder(tenant), `/run/user/${process.getuid()}/lanes/${tenant}`])
        rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
