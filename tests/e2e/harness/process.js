import { spawn } from 'node:child_process';

import { onCleanUp } from './clean-up.js';
import { waitFor } from './wait.js';

/** @typedef {{status: number | null, signal: string | null, stdout: string, stderr: string}} Exit */

/** A program that a test started. It ends with the test file at the latest. */
export class Process {
  stdout = '';
  stderr = '';
  ended = false;

  /**
   * @param {string} program
   * @param {string[]} args
   * @param {import('node:child_process').SpawnOptionsWithoutStdio} [options]
   */
  constructor(program, args, options = {}) {
    // A session of its own leaves it without the terminal of whoever runs the tests.
    this.child = spawn(program, args, { detached: true, ...options });
    this.child.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.child.stdin.on('error', () => {}); // A program may exit without reading its input.

    /** @type {Promise<Exit>} */
    this.done = new Promise((resolve, reject) => {
      this.child.on('error', reject);
      this.child.on('close', (status, signal) => {
        this.ended = true;
        resolve({ status, signal, stdout: this.stdout, stderr: this.stderr });
      });
    });
    onCleanUp(() => this.kill());
  }

  /** @param {NodeJS.Signals} [signal] */
  kill(signal = 'SIGTERM') {
    this.child.kill(signal);
  }

  /**
   * Waits for `pattern` on standard output or standard error.
   * @param {RegExp} pattern
   * @returns {Promise<RegExpExecArray>}
   */
  waitForOutput(pattern) {
    return waitFor(`${pattern} from ${this.child.spawnargs.join(' ')}`, () => {
      const match = pattern.exec(this.stdout) ?? pattern.exec(this.stderr);
      if (!match && this.ended) throw new Error(`Ended without ${pattern}:\n${this.stdout}${this.stderr}`);
      return match;
    });
  }
}
