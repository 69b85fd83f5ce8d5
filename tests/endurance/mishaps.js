// A full disk and a jumping clock, for one instance's daemon alone. See mishaps.c.
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { BUILD_DIR, scratchFolder } from '../e2e/harness/index.js';

export class Mishaps {
  #folder = scratchFolder();

  /** For the instance. */
  env = {
    LD_PRELOAD: join(BUILD_DIR, 'tests/endurance/libmishaps.so'),
    LANES_TEST_MISHAPS: this.#folder,
    ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ''}:verify_asan_link_order=0`,
  };

  /** @param {boolean} full */
  setDiskFull(full) {
    if (full) writeFileSync(join(this.#folder, 'full'), '');
    else rmSync(join(this.#folder, 'full'), { force: true });
  }

  /** @param {number} seconds ahead of the real time */
  setClock(seconds) {
    rmSync(join(this.#folder, 'clock'), { force: true });
    symlinkSync(String(seconds), join(this.#folder, 'clock'));
  }
}
