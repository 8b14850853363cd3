import type { Logger } from '@forge/host';
import { DefaultLogger, makeTelemetryFilterString, Runtime } from '@temporalio/worker';

/** Sends Temporal's warnings to our log, and leaves signals to the worker. */
export function installRuntime(log: Logger): void {
  const logger = new DefaultLogger('WARN', ({ level, message, meta }) => {
    const { error, workflowId, activityType } = (meta ?? {}) as Record<string, unknown>;
    log[level === 'ERROR' ? 'error' : 'warn']({ err: error, workflowId, activityType }, message);
  });
  Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: {
      logging: { filter: makeTelemetryFilterString({ core: 'ERROR', other: 'ERROR' }), forward: {} },
    },
  });
}
