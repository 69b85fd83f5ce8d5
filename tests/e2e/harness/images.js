// Tiny images and a store to keep them in, so that tests of images leave the user's own alone.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { onCleanUp, scratchFolder } from './clean-up.js';

const BUSYBOX = '/bin/busybox';

/** @returns {string} a tar archive of a root file system that holds only BusyBox */
export function busyboxArchive() {
  const folder = scratchFolder();
  const root = join(folder, 'root');
  for (const name of ['bin', 'etc', 'tmp']) mkdirSync(join(root, name), { recursive: true });
  copyFileSync(BUSYBOX, join(root, 'bin/busybox'));
  for (const applet of execFileSync(BUSYBOX, ['--list'], { encoding: 'utf8' }).split('\n'))
    if (applet && applet !== 'busybox') symlinkSync('busybox', join(root, 'bin', applet));

  const archive = join(folder, 'busybox.tar');
  execFileSync('tar', ['-cf', archive, '--owner=0', '--group=0', '--mode=go+rX', '-C', root, '.']);
  return archive;
}

/**
 * @param {string} layer a tar archive @param {object} [overrides] of the image's configuration
 * @returns {string} the folder of an OCI layout with that one layer
 */
export function ociLayout(layer, overrides = {}) {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'blobs/sha256'), { recursive: true });

  /** @param {string} type @param {Buffer | string} data */
  const store = (type, data) => {
    const hash = createHash('sha256').update(data).digest('hex');
    writeFileSync(join(folder, 'blobs/sha256', hash), data);
    return { mediaType: `application/vnd.oci.image.${type}`, digest: `sha256:${hash}`, size: Buffer.byteLength(data) };
  };
  const layers = [store('layer.v1.tar', readFileSync(layer))];
  const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
  const rootfs = { type: 'layers', diff_ids: [layers[0].digest] };
  const config = store('config.v1+json', JSON.stringify({ architecture, os: 'linux', rootfs, config: {}, ...overrides }));
  const manifest = store('manifest.v1+json', JSON.stringify({ schemaVersion: 2, config, layers }));

  writeFileSync(join(folder, 'index.json'), JSON.stringify({ schemaVersion: 2, manifests: [manifest] }));
  writeFileSync(join(folder, 'oci-layout'), '{"imageLayoutVersion": "1.0.0"}');
  return folder;
}

/** An empty catalogue and podman store. Make it before the instances that get its `env`. */
export class Store {
  #folder = scratchFolder();
  env = { XDG_DATA_HOME: this.#folder };
  catalogue = join(this.#folder, 'lanes/images');

  constructor() {
    onCleanUp(() => this.#remove());
  }

  #runtimeFolder() {
    return readFileSync(join(this.#folder, 'lanes/podman/lanes-runtime-folder'), 'utf8');
  }

  /** @param {string[]} args @returns {string[]} the lines that podman prints */
  podman(args) {
    const runtime = this.#runtimeFolder();
    const options = ['--root', join(this.#folder, 'lanes/podman'), '--runroot', join(runtime, 'run')];
    options.push('--tmpdir', join(runtime, 'tmp'), '--storage-driver=overlay', '--events-backend=none');
    const env = { ...process.env, XDG_RUNTIME_DIR: join(runtime, '..'), CONTAINERS_STORAGE_CONF: join(runtime, 'storage.conf') };
    return execFileSync('podman', [...options, ...args], { env, encoding: 'utf8' }).split('\n').filter(Boolean);
  }

  /** Some versions of podman give each store a process that holds its user namespace. @returns {number[]} */
  pauseProcess() {
    const memo = join(this.#runtimeFolder(), 'tmp/pause.pid');
    return existsSync(memo) ? [Number(readFileSync(memo, 'utf8'))] : [];
  }

  /** @returns everything in the store, to compare before and after */
  contents() {
    return {
      files: readdirSync(this.catalogue, { recursive: true }).sort(),
      images: this.podman(['images', '--all', '--format={{.ID}} {{.Repository}}:{{.Tag}}']).sort(),
      containers: this.podman(['ps', '--all', '--external', '--quiet']),
    };
  }

  #remove() {
    if (!existsSync(join(this.#folder, 'lanes/podman'))) return;
    this.podman(['rmi', '--all', '--force']);
    for (const pid of this.pauseProcess()) process.kill(pid, 'SIGKILL');
    if (process.getuid() === 0) spawnSync('umount', [join(this.#folder, 'lanes/podman/overlay')]);
    rmSync(this.#runtimeFolder(), { recursive: true });
  }
}
