// A display of its own with the real window on it. Widgets are found as a screen reader finds
// them, and input comes from the X server, as a person's does.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

import { Process, scratchFolder, waitFor } from '../e2e/harness/index.js';

const WIDGETS = fileURLToPath(new URL('widgets.py', import.meta.url));
const MOST_TABS = 60;

/**
 * @typedef {{id: string, name: string, role: string, window: string, box: number[], sensitive: boolean,
 *            focused: boolean, checked: boolean, isRough: boolean, shortcut?: string}} Widget
 */

/** GTK 4.8 names a button twice, the first time with its mnemonic. @param {string} name */
function plain(name) {
  const [, once] = /^(.+) \1$/.exec(name.replace('_', '')) ?? [];
  return once ?? name;
}

/** Newer GTK leaves the padding of each ancestor out of a widget's place. That shows in the place of
 * its window, whose share can be put right. It also gives a menu item no name, only its shortcut.
 * @param {Widget} widget @param {Widget} window @returns {Widget} */
function alikeInEveryGtk(widget, { box: [left, top] }) {
  const [x, y, ...size] = widget.box;
  const role = widget.role === 'toggle button' ? 'button' : widget.role;
  const isRough = left < 0;
  return { ...widget, role, name: plain(widget.name) || (widget.shortcut ?? ''), isRough, box: isRough ? [x - 2 * left, y - 2 * top, ...size] : widget.box };
}

/** @param {string} role @param {string | RegExp} name @returns {(widget: Widget) => boolean} */
function matching(role, name) {
  return (widget) => widget.role === role && (name instanceof RegExp ? name.test(widget.name) : name === widget.name);
}

/** Drawn in software, they cost more than all the rest. @returns {NodeJS.ProcessEnv} */
function withoutAnimations() {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'gtk-4.0'));
  writeFileSync(join(folder, 'gtk-4.0/settings.ini'), '[Settings]\ngtk-enable-animations=false\ngtk-cursor-blink=false\ngtk-font-name=Cantarell 11\ngtk-decoration-layout=:close\n');
  return { XDG_CONFIG_DIRS: folder };
}

/** What X11 and Wayland share. Each adds `key()` and `type()`. */
export class Session {
  /** Starts a session bus for a display. @param {import('../e2e/harness/index.js').Instance} lanes
   * @param {NodeJS.ProcessEnv} display what a program needs to find the display */
  static async environment(lanes, display) {
    const env = { ...lanes.env, ...display, XDG_RUNTIME_DIR: scratchFolder(), GSETTINGS_BACKEND: 'memory', GTK_A11Y: 'atspi' };
    delete env.LANES_INSTANCE;
    const bus = new Process('dbus-daemon', ['--session', '--nofork', '--print-address'], { env });
    [env.DBUS_SESSION_BUS_ADDRESS] = await bus.waitForOutput(/^unix:.*(?=\n)/);
    return env;
  }

  /** @param {import('../e2e/harness/index.js').Instance} lanes @param {NodeJS.ProcessEnv} env */
  constructor(lanes, env) {
    this.lanes = lanes;
    this.env = env;
    this.reader = new Process('/usr/bin/python3', [WIDGETS], { env });
    this.answers = createInterface(this.reader.child.stdout)[Symbol.asyncIterator]();
  }

  /** Runs `lanes`. Any warning of GTK's ends it, and memory is spoiled as it is freed. @param {NodeJS.ProcessEnv} [env] */
  launch(env = {}) {
    const { DISPLAY, WAYLAND_DISPLAY, DBUS_SESSION_BUS_ADDRESS, GSETTINGS_BACKEND } = this.env;
    const strict = { G_DEBUG: 'fatal-warnings', G_SLICE: 'always-malloc', MALLOC_PERTURB_: '85' };
    // GTK loads Mesa even so, which leaks and is unloaded before a suppression could name it.
    const quiet = { ...(process.env.LANES_SANITIZED && { GDK_DEBUG: 'gl-disable' }), GSK_RENDERER: 'cairo', GIO_USE_VFS: 'local', ADW_DISABLE_PORTAL: '1' };
    return this.lanes.start([], { env: { DISPLAY, WAYLAND_DISPLAY, DBUS_SESSION_BUS_ADDRESS, GSETTINGS_BACKEND, ...withoutAnimations(), ...strict, ...quiet, ...env } });
  }

  /** @param {NodeJS.ProcessEnv} [env] */
  async openWindow(env) {
    this.window = this.launch(env);
    await this.until('the window', () => this.isShown());
  }

  /** Waits as waitFor() does, but gives up at once if the window has died. @template T @param {string} what @param {() => Promise<T> | T} check */
  until(what, check) {
    return waitFor(what, () => {
      assert.ok(!this.window.ended, `The window ended while waiting for ${what}:\n${this.window.stderr}`);
      return check();
    });
  }

  /** @param {string} program @param {(string | number)[]} args @returns {Promise<string>} */
  async run(program, ...args) {
    return (await promisify(execFile)(program, args.map(String), { env: this.env })).stdout.trim();
  }

  /** @param {Widget} [pressed] one to press first, as a screen reader would @returns {Promise<Widget[]>} */
  async widgets(pressed) {
    this.reader.child.stdin.write(`${pressed?.id ?? ''}\n`);
    const { value } = await this.answers.next();
    assert.ok(value, this.reader.stderr);
    this.reader.stdout = '';
    /** @type {Widget[]} */
    const shown = JSON.parse(value).filter(({ box }) => box?.[2] > 0 && box[3] > 0);
    return shown.map((widget) => alikeInEveryGtk(widget, shown[0]));
  }

  /** Waits until it is there, usable and at rest. The last match is in the topmost window.
   * @param {string} role @param {string | RegExp} name @returns {Promise<Widget>} */
  find(role, name) {
    let before;
    let shown = [];
    return this.until(`the ${role} “${name}”`, async () => {
      shown = await this.widgets();
      const widget = shown.findLast(matching(role, name));
      const atRest = String(widget?.box) === before;
      before = String(widget?.box);
      return widget?.sensitive && atRest && widget;
    }).catch((error) => {
      const names = shown.filter((widget) => widget.name && widget.role !== 'widget').map((widget) => `${widget.role}: ${widget.name.slice(0, 80)}`);
      throw new Error(`${error.message}. Shown were:\n${names.join(' | ')}`, { cause: error });
    });
  }

  /** @param {string} role @param {string | RegExp} name */
  waitUntilGone(role, name) {
    return this.until(`the ${role} “${name}” to go`, async () => !(await this.widgets()).some(matching(role, name)));
  }

  /** Presses Tab until the widget has the focus. @param {string} role @param {string | RegExp} name */
  async tabTo(role, name, backward = false) {
    await this.find(role, name);
    for (let tabs = 0; tabs < MOST_TABS; tabs++) {
      const focused = (await this.widgets()).findLast((widget) => widget.focused);
      if (focused && matching(role, name)(focused)) return;
      await this.key(backward ? 'shift+Tab' : 'Tab');
    }
    assert.fail(`Tab does not reach the ${role} “${name}”`);
  }

  /** Reaches a button with Tab, and presses it. @param {string | RegExp} name */
  async press(name, backward = false) {
    await this.tabTo('button', name, backward);
    await this.key('space');
  }

  /** @returns {Promise<string[]>} every name and text that is shown */
  async texts() {
    return (await this.widgets()).map(({ name }) => name);
  }
}

export class Desktop extends Session {
  /** @param {import('../e2e/harness/index.js').Instance} lanes @param {string} [size] */
  static async start(lanes, size = '1400x900') {
    const server = new Process('Xvfb', ['-displayfd', '1', '-screen', '0', `${size}x24`, '-nolisten', 'tcp', '-noreset']);
    const [display] = await server.waitForOutput(/^\d+(?=\n)/);
    const env = await Session.environment(lanes, { DISPLAY: `:${display}` });
    await new Process('openbox', ['--startup', 'echo ready'], { env }).waitForOutput(/ready/);
    return new Desktop(lanes, env);
  }

  async isShown() {
    return (await this.windowsNamed('Lanes')).length > 0;
  }

  /** @param {string[]} chords such as ctrl+j */
  key(...chords) {
    return this.xdotool('key', ...chords);
  }

  /** @param {string} text */
  type(text) {
    return this.xdotool('type', text);
  }

  /** Opens a menu, and picks an item by its mnemonic. @param {string} button @param {string} item @param {string} key */
  async choose(button, item, key) {
    // Through the bus, since a tile moves when a bar has just come or gone.
    const opener = await this.find('button', button);
    await this.widgets(opener);
    await this.find('menu item', opener.isRough ? new RegExp(`Alt\\+${key}\\b`, 'i') : item);
    await this.key(key);
  }

  /** Waits until it has the focus. @param {string} title */
  waitForWindow(title) {
    return this.until(`the window “${title}”`, async () => (await this.xdotool('getactivewindow', 'getwindowname').catch(() => '')) === title);
  }

  /** Closes one dialog for each title, which is that of the window below. @param {string[]} titles */
  async closeTo(...titles) {
    for (const title of titles) {
      await this.key('Escape');
      await this.waitForWindow(title);
    }
  }

  /** Types over what the focused field holds. @param {string} text */
  async replace(text) {
    await this.key('ctrl+a');
    await this.type(text);
  }

  /** @param {string} title of the file chooser @param {string} path */
  async chooseFile(title, path) {
    await this.waitForWindow(title);
    await this.key('ctrl+l');
    await this.replace(path);

    // What it has completed of a folder's name may be left behind the caret.
    await this.key('shift+End', 'Delete');

    // It ignores its button until it has looked at the path. One Enter too many would reach the next dialog.
    await this.until('the chooser to close', async () => {
      const button = (await this.widgets()).findLast((widget) => widget.window === title && matching('button', /^(Open|Save)$/)(widget));
      if (button) await this.widgets(button);
      return (await this.windowsNamed(title)).length === 0;
    });
  }

  /** @param {(string | number)[]} args */
  xdotool(...args) {
    return this.run('xdotool', ...args);
  }

  /** @param {string} title @returns {Promise<string[]>} the ids of those that are shown, but for popups */
  async windowsNamed(title) {
    return (await this.xdotool('search', '--all', '--onlyvisible', '--desktop', 0, '--name', `^${title.replace(/[?.()]/g, '\\$&')}$`).catch(() => '')).split('\n').filter(Boolean);
  }

  /** @param {Widget} widget @returns {Promise<{id: string, x: number, y: number, width: number, height: number}>} */
  async place({ window, box: [x, y, width, height] }) {
    const id = await this.until(`the window “${window}”`, async () => (await this.windowsNamed(window))[0]);
    return { id, x, y, width, height };
  }

  /** @param {Widget} widget */
  async pointAt(widget) {
    const { id, x, y, width, height } = await this.place(widget);

    // After a menu has closed, GTK does not know what is under the pointer until it has moved.
    for (const offset of [1, 0]) await this.xdotool('mousemove', '--window', id, x + (width >> 1) + offset, y + (height >> 1));
  }

  /** @param {string} role @param {string | RegExp} name */
  async click(role, name) {
    const widget = await this.find(role, name);
    await this.pointAt(widget);

    // A button is too small to be hit where its place is only roughly known.
    if (widget.isRough && role === 'button') await this.widgets(widget);
    else await this.xdotool('click', 1);
  }

  /** @param {Widget} widget @returns {Promise<string>} the color near its center, clear of any cursor there, as RRGGBB */
  async colorOf(widget) {
    const { id, x, y, width, height } = await this.place(widget);
    const pixel = await this.run('import', '-silent', '-window', id, '-crop', `1x1+${x + (width >> 2)}+${y + (height >> 1)}`, '-depth', 8, 'txt:-');
    return /#([0-9A-F]{6})/.exec(pixel)[1];
  }
}
