// What Lanes is compared with, and the pages that both sides show.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { LANES, descendants, onCleanUp, page, scratchFolder } from '../harness/index.js';

/** @typedef {import('../harness/index.js').Instance} Instance */

const here = (/** @type {string} */ name) => fileURLToPath(new URL(name, import.meta.url));
/** X clients try an abstract socket first, and so would find a display of the host's that had this number. */
const DISPLAY = ':7700';
const WORDS = 'the of and lane budget window gate memory browser which person request desktop before allows every screen agent page is to in'.split(' ');

/** Both sides run this image. @returns {string[]} the flags that give it to a lane */
export function benchImage() {
  execFileSync(LANES, ['image', 'build', here('recipe.json'), '--name', 'bench', '--if-needed'], { stdio: 'pipe' });
  return ['--image', 'bench'];
}

/** @returns {string} the path of probe.c, compiled for this computer */
export function buildProbe() {
  const program = join(scratchFolder(), 'probe');
  execFileSync('cc', ['-O2', '-D_GNU_SOURCE', '-o', program, here('probe.c'), '-lxcb', '-lxcb-shm', '-lxcb-xtest', '-lpng']);
  return program;
}

/** @param {string} output @returns {number[]} the first figure of each line */
export function figures(output) {
  return output.trim().split('\n').map((line) => parseFloat(line));
}

/** A screenful of text and more, after `body`. It asks for /loaded. @param {string} body */
export function article(body) {
  let seed = 1;
  const word = () => WORDS[(seed = (seed * 48271) % 2147483647) % WORDS.length];
  const paragraphs = Array.from({ length: 40 }, () => `<p>${Array.from({ length: 70 }, word).join(' ')}.</p>`);
  return page(`<body style="font: 16px/1.5 serif; margin: 0 160px" onload="fetch('/loaded')">${body}<main>${paragraphs.join('')}</main>`);
}

/** A container without Lanes in it. Its browser can reach only the benchmark's own server. */
export class PlainDesktop {
  static #count = 0;

  /**
   * @param {Instance} lanes only for its store of images
   * @param {{port: number, url: string, session: string, frameRate?: number}} what
   */
  static async start(lanes, { port, url, session, frameRate = 60 }) {
    const { id } = (await lanes.json(['image', 'list'])).find(({ name }) => name === 'bench');
    const folder = join(scratchFolder(), 'sockets');
    mkdirSync(folder);
    chmodSync(folder, 0o777);
    // Xfce names an abstract socket after its process id, and the containers share a network.
    const script = `
      for i in $(seq ${300 * (PlainDesktop.#count++ % 10)}); do (:); done
      Xtigervnc ${DISPLAY} -geometry 1280x800 -depth 24 -nolisten tcp -nolisten local -rfbport -1 -rfbunixpath /sockets/vnc \\
        -rfbunixmode 0777 -SecurityTypes None -FrameRate ${frameRate} &
      until xset q >/dev/null; do sleep 0.1; done
      ${session} &
      until xprop -root _NET_SUPPORTING_WM_CHECK | grep -q window; do sleep 0.1; done
      exec chromium --no-first-run --start-maximized --ignore-certificate-errors \\
        --host-resolver-rules='MAP site.test 127.0.0.1:${port}, MAP * ~NOTFOUND' '${url}'`;
    const runtime = existsSync('/sys/fs/cgroup/cgroup.controllers') ? [] : ['--runtime=runc'];
    const limits = process.getuid() === 0 ? ['--ulimit=nofile=4096', '--ulimit=nproc=4096'] : [];
    const flags = ['--network=host', '--user=1000', '--cap-add=SYS_CHROOT', '--shm-size=1g', `--env=DISPLAY=${DISPLAY}`, '--env=HOME=/home/agent', `--volume=${folder}:/sockets`];
    const name = lanes.podman([...runtime, 'run', '--detach', '--init', '--log-driver=none', ...limits, ...flags, `localhost/lanes:${id}`, 'sh', '-c', script]);
    return new PlainDesktop(lanes, name.trim(), join(folder, 'vnc'));
  }

  /** @param {Instance} lanes @param {string} name @param {string} socket of its VNC server */
  constructor(lanes, name, socket) {
    Object.assign(this, { lanes, name, socket });
    onCleanUp(() => this.remove());
  }

  remove() {
    this.lanes.podman(['rm', '--force', '--ignore', '--time=0', this.name]);
  }
}

/** @param {Instance} lanes @param {string[]} containers @returns {number[]} all in them, and their monitors */
export function containerProcesses(lanes, containers) {
  const monitors = figures(lanes.podman(['inspect', '--format={{.State.ConmonPid}}', ...containers]));
  assert.ok(monitors.every((pid) => pid > 0));
  return descendants(monitors);
}

/** @param {Instance} lanes @returns {number[]} the daemon, its helpers, any window, and the container lanes */
export function allOfLanes(lanes) {
  const containers = lanes.containers();
  return descendants([...lanes.processes().map(({ pid }) => pid), ...(containers.length ? containerProcesses(lanes, containers) : [])]);
}
