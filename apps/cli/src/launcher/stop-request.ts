const PARENT_CHECK_MS = 250;

/** Resolves when Forge should stop. Later signals change nothing: under npm, one Ctrl-C arrives twice. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
    // To the person who typed `npm start`, npm's process is Forge's, and npm cannot pass on a SIGKILL.
    if (process.env.npm_lifecycle_event !== 'start') return;
    const parent = process.ppid;
    setInterval(() => process.ppid !== parent && resolve(), PARENT_CHECK_MS).unref();
  });
}
