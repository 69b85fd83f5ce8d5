// All that an end-to-end test needs. docs/testing.md has an example.
export { onCleanUp, scratchFolder } from './clean-up.js';
export { BUILD_DIR, Instance, LANES, Lane, TIER, actOverMcp, pendingId, textOf } from './instance.js';
export { Store, busyboxArchive, ociLayout } from './images.js';
export { writeOldHistory } from './old-history.js';
export { Owner } from './owner.js';
export { allPids, childrenOf, descriptorsOf, hasEnded, memoryOf, nameOf, readProc, signalEach, statusOf } from './proc.js';
export { Process } from './process.js';
export { authorityFile, certificateFor, freePort, page, startServer } from './server.js';
export { PATIENCE, waitFor } from './wait.js';
