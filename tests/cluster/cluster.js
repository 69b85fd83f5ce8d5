// The cluster that build-aux/test-cluster has started, as its administrator and its users see it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { scratchFolder, waitFor } from '../e2e/harness/index.js';
import { Link } from '../e2e/harness/link.js';

const FOLDER = process.env.LANES_TEST_CLUSTER;
assert.ok(FOLDER, 'Run this with build-aux/test-cluster.');

const API_PORT = 6443;
export const REGISTRY = '127.0.0.1:5000/lanes';

/** A new namespace that enforces the restricted profile, where "worker" has the role that the docs name. */
export class Namespace {
  name = `test-${randomBytes(3).toString('hex')}`;
  url = `kubernetes://test/${this.name}`;
  #folder = scratchFolder();
  /** @type {Link} */
  link;

  static async create() {
    const self = new Namespace();
    self.kubectl(['create', 'namespace', self.name]);
    self.kubectl(['label', 'namespace', self.name, 'pod-security.kubernetes.io/enforce=restricted']);
    self.apply({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'Role',
      metadata: { name: 'lanes' },
      rules: [
        { apiGroups: ['', 'networking.k8s.io'], resources: ['pods', 'networkpolicies'], verbs: ['create', 'get', 'list', 'delete'] },
        { apiGroups: [''], resources: ['pods/exec'], verbs: ['create'] },
      ],
    });
    self.kubectl(['create', 'rolebinding', 'lanes', '--role=lanes', '--user=worker']);
    await waitFor('the default service account', () => self.list('serviceaccounts').length);
    self.link = await Link.to(API_PORT);
    self.kubeconfig = self.writeKubeconfig('worker');
    return self;
  }

  /** As the administrator. @param {string[]} args @param {string} [input] */
  kubectl(args, input) {
    const options = ['--kubeconfig', join(FOLDER, 'kubeconfig'), '--cache-dir', join(this.#folder, 'cache'), '--namespace', this.name];
    return execFileSync('kubectl', [...options, ...args], { input, encoding: 'utf8' });
  }

  /** @param {object} object */
  apply(object) {
    this.kubectl(['create', '--validate=false', '--filename=-'], JSON.stringify(object));
  }

  /** @param {string} kinds @returns {any[]} */
  list(kinds) {
    return JSON.parse(this.kubectl(['get', kinds, '--output=json'])).items;
  }

  /** @param {string} user "worker", "visitor", or one that the cluster does not know @returns {string} its path */
  writeKubeconfig(user) {
    const config = JSON.parse(readFileSync(join(FOLDER, 'kubeconfig'), 'utf8'));
    const path = join(this.#folder, `${user}.json`);
    config.clusters[0].cluster.server = `https://127.0.0.1:${this.link.port}`;
    config.users[0].user.token = new RegExp(`^(\\w+),${user},`, 'm').exec(readFileSync(join(FOLDER, 'tokens.csv'), 'utf8'))?.[1] ?? 'wrong';
    writeFileSync(path, JSON.stringify(config));
    return path;
  }

  /** @param {import('../e2e/harness/index.js').Instance} lanes @param {string} name @param {string[]} [flags] */
  addTo(lanes, name, flags = []) {
    return lanes.ok(['host', 'add', name, this.url, '--registry', REGISTRY, ...flags], { env: { KUBECONFIG: this.kubeconfig } });
  }
}

/** Stands in for a network plugin that does, or does not, enforce NetworkPolicy. @param {boolean} enforced */
export function enforcePolicies(enforced) {
  writeFileSync(join(FOLDER, 'orders'), enforced ? 'close\n' : 'open\n');
  return waitFor('the route', () => execFileSync('ip', ['route'], { encoding: 'utf8' }).includes('blackhole') === enforced);
}
