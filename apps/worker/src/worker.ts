import { setMaxListeners } from 'node:events';
import { createActivities, describeBuiltInTools } from '@forge/activities';
import { McpPool } from '@forge/clients';
import { chatQueueOf } from '@forge/domain';
import { HostError, type Logger, type Settings, temporalConnectionOptions } from '@forge/host';
import {
  closePlatform,
  isMigrated,
  openPlatform,
  type Platform,
  publishBuiltInTools,
  startTracing,
} from '@forge/services';
import { NativeConnection, Worker } from '@temporalio/worker';
import { announcePresence } from './presence';
import { installRuntime } from './runtime';
import { watchTemporal } from './temporal-watch';
import { loadWorkflowCode } from './workflow-code';
import { WORKFLOW_OPTIONS } from './workflow-options';

/** How long calls under way get to finish after SIGTERM. */
const DRAIN_MS = 8000;

const CHAT_SLOTS = 100;

/** Runs until SIGINT or SIGTERM. */
export async function runWorker(settings: Settings, log: Logger): Promise<void> {
  installRuntime(log);
  const stopTracing = await startTracing(settings, 'forge-worker');
  // Chat has connections to Postgres of its own too, or it would queue for them behind a burst.
  const [platform, forChat] = await Promise.all([openPlatform(settings, log), openPlatform(settings, log)]);
  if (!(await isMigrated(platform.db)))
    throw new HostError('The database is not up to date. Run `forge migrate`.');

  const mcp = new McpPool();
  const draining = new AbortController();
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const connection = await NativeConnection.connect(temporalConnectionOptions(settings));
  const code = await loadWorkflowCode(settings);
  const serve = (taskQueue: string, on: Platform, slots: number): Promise<Worker> =>
    Worker.create({
      connection,
      namespace: settings.temporal.namespace,
      taskQueue,
      workflowBundle: { code },
      activities: createActivities({
        platform: on,
        mcp,
        draining: draining.signal,
        stopping: stopping.signal,
      }),
      // Activities mostly wait for a model or a tool.
      maxConcurrentActivityTaskExecutions: slots,
      ...WORKFLOW_OPTIONS,
      maxHeartbeatThrottleInterval: Math.min(settings.workerTimeoutMs / 10, 1000),
      shutdownGraceTime: DRAIN_MS,
    });
  const { taskQueue } = settings.temporal;
  const workers = await Promise.all([
    serve(taskQueue, platform, settings.workerSlots),
    serve(chatQueueOf(taskQueue), forChat, CHAT_SLOTS),
  ]);
  const stop = (): void => {
    const running = workers.filter((worker) => worker.getState() === 'RUNNING');
    if (running.length === 0) return;
    log.info('Stopping');
    draining.abort();
    for (const worker of running) worker.shutdown();
    // After Temporal's own cancellation, so that what this cuts off is seen as cancelled.
    setTimeout(() => stopping.abort(), DRAIN_MS + 500).unref();
  };

  const watching = new AbortController();
  await watchTemporal(forChat, watching.signal);
  await publishBuiltInTools(platform.db.manager, describeBuiltInTools(settings));
  const leave = await announcePresence(platform);
  // If either fails, the other drains and the process ends.
  const running = workers.map((worker) => worker.run().finally(stop));
  process.on('SIGINT', stop).on('SIGTERM', stop);
  log.info('worker ready');
  await Promise.allSettled(running);
  watching.abort();
  await Promise.allSettled([leave(), mcp.close(), connection.close(), stopTracing()]);
  await Promise.all([closePlatform(platform), closePlatform(forChat), ...running]);
}
