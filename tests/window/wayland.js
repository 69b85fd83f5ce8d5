// The same session under a headless Wayland compositor, on a screen of double density.
import { chmodSync, chownSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { Process, scratchFolder, waitFor } from '../e2e/harness/index.js';
import { Session } from './desktop.js';

const SCALE = 2;
const NOBODY = 65534;
const FOR_EVER_MS = 2 ** 31 / 1000;
const CONFIG = `xwayland disable
swaybg_command -
default_border none
output * resolution ${900 * SCALE}x${600 * SCALE} scale ${SCALE}
`;

export class Wayland extends Session {
  /** @param {import('../e2e/harness/index.js').Instance} lanes */
  static async start(lanes) {
    const folder = scratchFolder();
    const command = ['sway', '--config', join(folder, 'config')];
    writeFileSync(command[2], CONFIG);

    // Sway runs only as an ordinary user.
    if (process.getuid() === 0) {
      chownSync(folder, NOBODY, NOBODY);
      chmodSync(command[2], 0o644);
      command.unshift('setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups');
    }
    const headless = { WLR_BACKENDS: 'headless', WLR_RENDERER: 'pixman', WLR_LIBINPUT_NO_DEVICES: '1' };
    new Process(command[0], command.slice(1), { env: { PATH: process.env.PATH, XDG_RUNTIME_DIR: folder, ...headless } });
    const socket = await waitFor('the compositor', () => readdirSync(folder).find((name) => /^wayland-\d+$/.test(name)));
    const env = await Session.environment(lanes, { WAYLAND_DISPLAY: join(folder, socket) });

    // Each wtype is a keyboard of its own. Without one that stays, the focus would go with each.
    new Process('wtype', ['-s', String(Math.floor(FOR_EVER_MS))], { env });
    return new Wayland(lanes, env);
  }

  async isShown() {
    return (await this.widgets()).length > 0;
  }

  /** @param {string[]} chords as xdotool writes them */
  async key(...chords) {
    for (const chord of chords) {
      const keys = chord.replace('Control_L', 'ctrl').split('+');
      const last = keys.pop();
      await this.run('wtype', ...keys.flatMap((key) => ['-M', key]), '-k', last, ...keys.flatMap((key) => ['-m', key]));
    }
  }

  /** @param {string} text */
  type(text) {
    return this.run('wtype', text);
  }
}
