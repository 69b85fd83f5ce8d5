// The window under a headless Wayland compositor, at double density.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { Instance, scratchFolder } from '../e2e/harness/index.js';
import { walkByKeyboard } from './walk.js';
import { Wayland } from './wayland.js';

// On Wayland, GTK asks GNOME's settings whether to animate.
const config = scratchFolder();
mkdirSync(join(config, 'glib-2.0/settings'), { recursive: true });
writeFileSync(join(config, 'glib-2.0/settings/keyfile'), '[org/gnome/desktop/interface]\nenable-animations=false\ncursor-blink=false\n');

// Shadows and round corners, drawn in software at this density, take most of the time.
mkdirSync(join(config, 'gtk-4.0'));
writeFileSync(join(config, 'gtk-4.0/gtk.css'), '* { box-shadow: none; border-radius: 0; }');

const lanes = new Instance({ XDG_CONFIG_HOME: config });
const desktop = await Wayland.start(lanes);
await lanes.ok(['budget', '4G']);
await desktop.openWindow({ GSETTINGS_BACKEND: 'keyfile' });

walkByKeyboard(desktop);
