// Undoes what a test file set up, last first: after its cases, after a crash, and on a signal.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';

/** @type {(() => void)[]} */
const steps = [];

function cleanUp() {
  for (let step; (step = steps.pop()); ) {
    try {
      step();
    } catch (error) {
      console.error(error);
      process.exitCode = 1;
    }
  }
}

after(cleanUp);
process.on('exit', cleanUp);
// An error before the first case ends the process without an exit event.
process.on('uncaughtExceptionMonitor', cleanUp);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));

/** @param {() => void} step must be synchronous, since it may run as the process exits */
export function onCleanUp(step) {
  steps.push(step);
}

/** @returns {string} a new, empty folder that lasts as long as the test file */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'lanes-e2e-'));
  onCleanUp(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}
