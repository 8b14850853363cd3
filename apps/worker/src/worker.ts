import { setMaxListeners } from 'node:events';
import { createActivities, describeBuiltInTools } from '@forge/activities';
import { McpPool } from '@forge/clients';
import { assetPath, HostError, type Logger, type Settings, temporalConnectionOptions } from '@forge/host';
import { closePlatform, isMigrated, openPlatform, publishBuiltInTools } from '@forge/services';
import { NativeConnection, Worker } from '@temporalio/worker';
import { announcePresence } from './presence';
import { installRuntime } from './runtime';
import { ensureSweep } from './sweep-schedule';

/** How long calls under way get to finish after SIGTERM. */
const DRAIN_MS = 8000;

/** Runs until SIGINT or SIGTERM. */
export async function runWorker(settings: Settings, log: Logger): Promise<void> {
  installRuntime(log);
  const platform = await openPlatform(settings, log);
  if (!(await isMigrated(platform.db)))
    throw new HostError('The database is not up to date. Run `forge migrate`.');

  const mcp = new McpPool();
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const connection = await NativeConnection.connect(temporalConnectionOptions(settings));
  const worker = await Worker.create({
    connection,
    namespace: settings.temporal.namespace,
    taskQueue: settings.temporal.taskQueue,
    workflowBundle: { codePath: assetPath('workflows.js') },
    activities: createActivities({ platform, mcp, stopping: stopping.signal }),
    // Activities mostly wait for a model or a tool.
    maxConcurrentActivityTaskExecutions: 500,
    // Waiting runs beyond this are replayed when they wake, so that any number of them fit.
    maxCachedWorkflows: 500,
    // A run whose worker died moves to another this soon.
    stickyQueueScheduleToStartTimeout: '3s',
    maxHeartbeatThrottleInterval: '1s',
    shutdownGraceTime: DRAIN_MS,
  });
  const stop = (): void => {
    if (worker.getState() !== 'RUNNING') return;
    log.info('Stopping');
    worker.shutdown();
    // After Temporal's own cancellation, so that what this cuts off is seen as cancelled.
    setTimeout(() => stopping.abort(), DRAIN_MS + 500).unref();
  };

  await ensureSweep(platform);
  await publishBuiltInTools(platform.db.manager, describeBuiltInTools(settings));
  const leave = await announcePresence(platform);
  const running = worker.run();
  process.on('SIGINT', stop).on('SIGTERM', stop);
  log.info('worker ready');
  try {
    await running;
  } finally {
    await Promise.allSettled([leave(), mcp.close(), connection.close()]);
    await closePlatform(platform);
  }
}
