// A link that can be slow or broken: `node relay.js FROM TO`, each a loopback port or a socket's path.
// It is a process of its own, so that it goes on while a test waits. link.js drives it by lines.
import { connect, createServer } from 'node:net';
import { createInterface } from 'node:readline';

/** @param {string} place */
const address = (place) => (/^\d+$/.test(place) ? { host: '127.0.0.1', port: Number(place) } : { path: place });

const state = { delay: 0, cut: false };
const bytes = { out: 0, back: 0 };
/** @type {Set<import('node:net').Socket>} */
const sockets = new Set();

/** @param {import('node:net').Socket} from @param {import('node:net').Socket} to @param {'out' | 'back'} way */
function forward(from, to, way) {
  let queue = Promise.resolve();

  /** @param {() => unknown} step */
  const later = (step) => {
    const due = state.delay > 0 && new Promise((resolve) => setTimeout(resolve, state.delay));
    queue = queue.then(() => due).then(() => state.cut || step());
  };

  sockets.add(from.setNoDelay());
  from.on('data', (data) => {
    bytes[way] += data.length;
    later(() => to.write(data) || from.pause());
  });
  to.on('drain', () => from.resume());
  from.on('error', () => {});
  from.on('close', () => {
    sockets.delete(from);
    later(() => to.end());
  });
}

const server = createServer((near) => {
  if (state.cut) return near.destroy();
  const far = connect(address(process.argv[3]));
  forward(near, far, 'out');
  forward(far, near, 'back');
}).listen(address(process.argv[2]), () => console.log(JSON.stringify(server.address())));

// While it is cut, bytes vanish without a word, so the connections that lost them cannot go on.
for await (const line of createInterface({ input: process.stdin })) {
  const change = JSON.parse(line);
  if (state.cut && change.cut === false) for (const socket of sockets) socket.destroy();
  Object.assign(state, change);
  console.log(JSON.stringify(bytes));
}
process.exit();
