// A Lanes whose lanes can be given guest.py in place of the guest program.
import { copyFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { BUILD_DIR, Instance, Owner, scratchFolder, waitFor } from '../e2e/harness/index.js';

const PROGRAMS = ['lanes-uninstalled', 'src/cli/lanes', 'src/daemon/lanesd', 'src/screen/lanes-screen', 'src/guest/kit'];

export const FLOODS = [
  'huge-frame', 'ignored-credit', 'endless-channels', 'full-connections', 'endless-requests', 'unasked-replies',
  'endless-events', 'unasked-frames', 'endless-resizes', 'huge-screen', 'endless-thumbnails', 'stall', 'fork-bomb',
];

export class HostileInstance extends Instance {
  #loader;

  constructor(build = scratchFolder()) {
    for (const program of PROGRAMS) cpSync(join(BUILD_DIR, program), join(build, program), { recursive: true });
    super({}, join(build, 'src/cli/lanes'));
    this.#loader = join(build, 'src/guest/kit/ld.so');
  }

  /** A lane gets its kit when it is made, and everything in it starts through the kit's loader. */
  async newHostileLane() {
    const honest = readFileSync(this.#loader);
    copyFileSync(new URL('guest.py', import.meta.url), this.#loader);
    try {
      return await this.newLane(['--policy', 'offline']);
    } finally {
      writeFileSync(this.#loader, honest);
    }
  }

  /** The same, watched as by a tile of the window. */
  async newWatchedLane() {
    const lane = await this.newHostileLane();
    const viewer = new Owner(lane);
    await viewer.call('WatchThumbnail', 'uqq', 12, 640, 400);
    return { lane, viewer };
  }

  /** Returns once it has begun. @param {import('../e2e/harness/index.js').Lane} lane @param {string} trick */
  async flood(lane, trick) {
    await lane.shell(trick);
    await waitFor(trick, () => this.laneProcesses(/^sleep\0infinity/).length > 0);
  }
}
