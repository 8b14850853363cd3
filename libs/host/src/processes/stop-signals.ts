/** Under npm or systemd, one request to stop arrives twice: from the system, and passed on by the parent. */
const ECHO_MS = 500;

export interface StopSignals {
  /** The first SIGINT or SIGTERM: finish what is under way. */
  asked: Promise<void>;
  /** A second one: stop at once. */
  insisted: Promise<void>;
}

export function watchStopSignals(): StopSignals {
  const next = (): Promise<void> =>
    new Promise((resolve) => process.on('SIGINT', () => resolve()).on('SIGTERM', () => resolve()));
  const asked = next();
  const insisted = asked
    .then(() => new Promise((resolve) => setTimeout(resolve, ECHO_MS).unref()))
    .then(next);
  return { asked, insisted };
}
