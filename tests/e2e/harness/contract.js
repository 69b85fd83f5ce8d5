// The backends' contract, which is a test in C, run against a host.
import assert from 'node:assert/strict';
import { join } from 'node:path';

import { BUILD_DIR } from './instance.js';
import { Process } from './process.js';

/**
 * @param {import('node:test').TestContext} t @param {string} program in tests/backends @param {string} tier
 * @param {string} url @param {Record<string, string>} settings of `lanes host add`
 */
export async function passContract(t, program, tier, url, settings) {
  const env = { ...process.env, LANES_TEST_HOST: [url, ...Object.entries(settings).flat()].join('\n') };
  const { status, stdout, stderr } = await new Process(join(BUILD_DIR, 'tests/backends', program), [tier], { env }).done;
  const passed = [...stdout.matchAll(/^ok \d+ (\S+)$/gm)];

  for (const [, name] of passed) t.diagnostic(name);
  assert.equal(status, 0, stdout + stderr);
  assert.equal(passed.length, Number(/^1\.\.(\d+)$/m.exec(stdout)[1]), stdout);
}
