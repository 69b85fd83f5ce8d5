// A real keyring for one test file.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { scratchFolder } from './clean-up.js';
import { Process } from './process.js';

/** A session bus of our own that starts no services, with an unlocked keyring on it. @returns {Promise<string>} its address */
export async function startKeyring() {
  const folder = scratchFolder();
  const address = `unix:path=${folder}/bus`;
  const env = { PATH: process.env.PATH, HOME: folder, XDG_RUNTIME_DIR: folder, DBUS_SESSION_BUS_ADDRESS: address };
  writeFileSync(
    join(folder, 'bus.conf'),
    `<busconfig><listen>${address}</listen><policy context="default">
       <allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
     </policy></busconfig>`,
  );
  await new Process('dbus-daemon', [`--config-file=${folder}/bus.conf`, '--print-address'], { env }).waitForOutput(/unix:/);
  new Process('gnome-keyring-daemon', ['--foreground', '--components=secrets', '--unlock'], { env }).child.stdin.end('password');
  const { status } = await new Process('gdbus', ['wait', '--session', '--timeout=120', 'org.freedesktop.secrets'], { env }).done;
  assert.equal(status, 0);
  return address;
}
