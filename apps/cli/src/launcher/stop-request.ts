import { type StopSignals, watchStopSignals } from '@forge/host';

const PARENT_CHECK_MS = 250;

/** As for any of Forge's processes, but losing the terminal or npm also asks the launcher to stop. */
export function watchStopRequests(): StopSignals {
  const { asked, insisted } = watchStopSignals();
  const abandoned = new Promise<void>((resolve) => {
    process.on('SIGHUP', () => resolve());
    // To the person who typed `npm start`, npm's process is Forge's, and npm cannot pass on a SIGKILL.
    if (process.env.npm_lifecycle_event !== 'start') return;
    const parent = process.ppid;
    setInterval(() => process.ppid !== parent && resolve(), PARENT_CHECK_MS).unref();
  });
  return { asked: Promise.race([asked, abandoned]), insisted };
}
