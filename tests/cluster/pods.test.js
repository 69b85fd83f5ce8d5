// Lanes as pods: what is refused, what a waiting lane says, and what is left behind.
import assert from 'node:assert/strict';
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Instance, Store, busyboxArchive, waitFor } from '../e2e/harness/index.js';
import { Namespace, REGISTRY, enforcePolicies } from './cluster.js';

const namespace = await Namespace.create();
const lanes = new Instance(new Store().env);
await lanes.ok(['image', 'import', busyboxArchive(), 'tiny']);

/** @param {string} host */
const on = (host) => ['--on', host, '--image', 'tiny'];

/** @param {import('../e2e/harness/index.js').Lane} lane @param {RegExp} reason */
const waitForReason = (lane, reason) => waitFor(String(reason), async () => reason.test((await lane.show()).reason));

const nothingLeft = () => waitFor('an empty namespace', () => namespace.list('pods,networkpolicies').length === 0);

test('bad credentials, missing permissions and wrong names each get their fix', async () => {
  for (const [url, user, message, ...flags] of [
    [namespace.url, 'nobody', /refused your credentials.*Log in/],
    [namespace.url, 'visitor', /lack a permission.*cannot create.*Ask for a role/],
    [`kubernetes://other/${namespace.name}`, 'worker', /no such context.*kubectl config get-contexts/],
    ['kubernetes://test/absent', 'admin', /no such namespace/],
    [namespace.url, 'worker', /RuntimeClass "absent" not found/, '--runtime-class', 'absent'],
  ]) {
    const { status, stderr } = await lanes.run(['host', 'add', 'k', url, '--registry', REGISTRY, '--kubeconfig', namespace.writeKubeconfig(user), ...flags]);
    assert.match(stderr, message);
    assert.equal(status, 4);
  }

  namespace.kubectl(['create', 'role', 'some', '--verb=create,get,list,delete', '--resource=pods']);
  namespace.kubectl(['create', 'rolebinding', 'some', '--role=some', '--user=visitor']);
  const { stderr } = await lanes.run(['host', 'add', 'k', namespace.url, '--registry', REGISTRY, '--kubeconfig', namespace.writeKubeconfig('visitor')]);
  assert.match(stderr, /lack a permission \(create pods\/exec\)/);
  assert.deepEqual(await lanes.json(['host', 'list']), []);
});

test('a pod that can reach anything is refused, unless the person has accepted that', async () => {
  await enforcePolicies(false);
  await namespace.addTo(lanes, 'k');
  const { status, stderr } = await lanes.run(['new', ...on('k')]);
  assert.match(stderr, /reached 10\.99\.0\.1 without passing the gate.*--accept-open-network/);
  assert.notEqual(status, 0);
  await nothingLeft();

  namespace.apply({ apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name: namespace.name }, handler: 'runc' });
  await namespace.addTo(lanes, 'open', ['--accept-open-network', '--expire', '20s', '--runtime-class', namespace.name]);
  const lane = await lanes.newLane(on('open'));
  assert.equal((await lane.show()).caveats[0], 'May reach the network without the gate');
  assert.equal(namespace.list('pods')[0].spec.runtimeClassName, namespace.name);
  await lane.remove();
  await enforcePolicies(true);
});

test('another policy that would open the pod gets it refused', async () => {
  namespace.apply({ apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata: { name: 'lax' }, spec: { podSelector: {}, egress: [{}] } });
  assert.match((await lanes.run(['new', ...on('k')])).stderr, /NetworkPolicy “lax” would let the pod past the gate/);
  namespace.kubectl(['delete', 'networkpolicy', 'lax']);
});

test('a lane waits for the quota, and is then a restricted pod with a policy', async () => {
  namespace.kubectl(['create', 'quota', 'none', '--hard=pods=0']);
  await waitFor('the quota', () => namespace.list('quota')[0].status.hard);
  const lane = await lanes.newLane([...on('k'), '--memory', '256M', '--no-wait']);
  await waitForReason(lane, /quota is used up/);
  namespace.kubectl(['delete', 'quota', 'none']);
  await lane.waitForPhase('running');
  assert.equal((await lane.show()).reason, undefined);

  const [pod, policy] = namespace.list('pods,networkpolicies');
  assert.deepEqual([pod.spec.containers[0].resources.requests.memory, pod.spec.containers[0].resources.limits.memory], ['268435456', '268435456']);
  assert.equal(pod.spec.volumes, undefined);
  assert.deepEqual(policy.spec, { podSelector: { matchLabels: pod.metadata.labels }, policyTypes: ['Ingress', 'Egress'] });
  assert.notEqual((await lane.shell('ls /var/run/secrets')).exit_code, 0);
  assert.match((await lanes.run(['host', 'rm', 'k'])).stderr, /has lanes/);

  namespace.kubectl(['delete', 'pod', pod.metadata.name]);
  await waitForReason(lane, /pod was (removed|killed)/);
  await lane.remove();
  await nothingLeft();
});

test('a pod that no node can take says so', async () => {
  const lane = await lanes.newLane([...on('k'), '--memory', '4000G', '--no-wait']);
  await waitForReason(lane, /Waiting for a node.*Insufficient memory/);
  await lane.remove();
  await nothingLeft();
});

test('a failed pull fails the lane with its reason', async () => {
  // As if the image had been pushed to this repository too, and then dropped from it.
  await namespace.addTo(lanes, 'lost', ['--registry', `${REGISTRY}-lost`]);
  const marks = (/** @type {string} */ host) => join(lanes.stateFolder, 'hosts', host, 'images/container');
  cpSync(marks('k'), marks('lost'), { recursive: true });

  const lane = await lanes.newLane([...on('lost'), '--no-wait']);
  await lane.waitForPhase('failed');
  assert.match((await lane.show()).reason, /could not pull the image.*lanes-lost/);
  assert.deepEqual(readdirSync(marks('lost')), []);
  await lane.remove();
});

test('an abandoned pod expires', async () => {
  const lane = await lanes.newLane(on('open'));
  await namespace.link.cut();
  await waitFor('the pod to end', () => namespace.list('pods')[0].status.phase === 'Failed');
  assert.ok((await lane.show()).disconnected);

  await namespace.link.mend();
  await waitForReason(lane, /pod expired/);
  await nothingLeft();
});
