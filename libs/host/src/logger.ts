import pino, { type Logger } from 'pino';
import type { Config } from './settings/config';

export type { Logger };

/** One JSON object a line on standard error, written at once so that a crash loses none. */
export function createLogger(settings: Pick<Config, 'logLevel'>, name: string): Logger {
  // A full disk must not turn every report into a new error. The lines are held until there is room.
  const destination = pino.destination({ dest: 2, sync: true }).on('error', () => undefined);
  return pino(
    {
      name,
      level: settings.logLevel,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      // A failed query carries the values that it was given.
      redact: { paths: ['err.parameters'], remove: true },
    },
    destination,
  );
}
