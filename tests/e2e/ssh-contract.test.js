// The container backend of an SSH host keeps the same contract as the one here.
import { test } from 'node:test';

import { passContract } from './harness/contract.js';
import { SshHost } from './harness/ssh-host.js';

const host = await SshHost.start();

test('containers on an SSH host keep the backends’ contract', (t) =>
  passContract(t, 'test-contract', 'container', host.url, { 'ssh-config': host.config }));
