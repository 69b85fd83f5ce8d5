// The backends' contract on a cluster.
import { test } from 'node:test';

import { passContract } from '../e2e/harness/contract.js';
import { Namespace, REGISTRY, enforcePolicies } from './cluster.js';

const namespace = await Namespace.create();
await enforcePolicies(true);

test('pods keep the backends’ contract', (t) =>
  passContract(t, 'test-contract', 'container', namespace.url, { kubeconfig: namespace.kubeconfig, registry: REGISTRY }));
