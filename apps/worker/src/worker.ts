import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { createActivities, describeBuiltInTools } from '@forge/activities';
import { McpPool, tetherProgramsWith } from '@forge/clients';
import { chatQueueOf, formatDuration } from '@forge/domain';
import {
  HostError,
  type Logger,
  type Settings,
  temporalConnectionOptions,
  tether,
  watchStopSignals,
} from '@forge/host';
import {
  closePlatform,
  isMigrated,
  openPlatform,
  type Platform,
  publishBuiltInTools,
  startTracing,
} from '@forge/services';
import { NativeConnection, Worker } from '@temporalio/worker';
import { LAST_WORDS_MS, untilIdle } from './drain';
import { announcePresence } from './presence';
import { installRuntime } from './runtime';
import { watchTemporal } from './temporal-watch';
import { loadWorkflowCode } from './workflow-code';
import { WORKFLOW_OPTIONS } from './workflow-options';

/** With Postgres or Temporal silent, closing the connections would never end. */
const CLOSE_MS = 5000;

const CHAT_SLOTS = 100;

/** Runs until SIGINT or SIGTERM. */
export async function runWorker(settings: Settings, log: Logger): Promise<void> {
  installRuntime(log);
  const stopTracing = await startTracing(settings, 'forge-worker');
  // Chat has connections to Postgres of its own too, or it would queue for them behind a burst.
  const [platform, forChat] = await Promise.all([openPlatform(settings, log), openPlatform(settings, log)]);
  if (!(await isMigrated(platform.db)))
    throw new HostError('The database is not up to date. Run `forge migrate`.');

  tetherProgramsWith((child) => tether(child, 'SIGKILL'));
  const mcp = new McpPool();
  const [draining, stopping] = [new AbortController(), new AbortController()];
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
      shutdownGraceTime: settings.drainMs,
    });
  const { taskQueue } = settings.temporal;
  const workers = await Promise.all([
    serve(taskQueue, platform, settings.workerSlots),
    serve(chatQueueOf(taskQueue), forChat, CHAT_SLOTS),
  ]);

  await watchTemporal(forChat, draining.signal);
  await publishBuiltInTools(platform.db.manager, describeBuiltInTools(settings));
  const leave = await announcePresence(platform);
  const running = workers.map((worker) => worker.run());
  const { asked, insisted } = watchStopSignals();
  log.info('worker ready');
  // If either fails, the other drains and the process ends.
  const failure = await Promise.race([asked, ...running]).catch((error: unknown) => error as Error);

  log.info(`Stopping. Calls under way get ${formatDuration(settings.drainMs)} to finish.`);
  draining.abort();
  for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  const left = leave().catch(() => undefined);
  // After Temporal's own cancellation, so that what this cuts off is seen as cancelled.
  const cutOff = sleep(settings.drainMs + 500).then(() => stopping.abort());
  const close = async (): Promise<unknown> => {
    await Promise.allSettled([left, mcp.close(), connection.close(), stopTracing()]);
    return Promise.all([closePlatform(platform), closePlatform(forChat)]);
  };
  const drained = Promise.race([
    Promise.allSettled(running),
    untilIdle(workers),
    cutOff.then(() => sleep(LAST_WORDS_MS)),
  ]);
  await Promise.race([insisted, drained.then(() => Promise.race([close(), sleep(CLOSE_MS)]))]);
  if (failure) throw failure;
}
