// The MCP conformance suite imports fs.globSync, which Node has from version 22, for a command
// that the tests never use. Loaded with --import, this lets it start on Debian 12's Node.
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

const FS = `data:text/javascript,export * from 'node:fs'; export { default } from 'node:fs'; export function globSync() { throw new Error('globSync'); }`;

/** @type {import('node:module').ResolveHook} */
export function resolve(specifier, context, next) {
  const wanted = /^(node:)?fs$/.test(specifier) && context.parentURL?.includes('conformance');
  return wanted ? { url: FS, shortCircuit: true } : next(specifier, context);
}

if (isMainThread) register(import.meta.url);
