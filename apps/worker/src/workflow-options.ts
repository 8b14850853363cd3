import type { Duration } from '@temporalio/common';
import type { WorkerOptions } from '@temporalio/worker';

/** How a worker holds and runs workflow code. */
export const WORKFLOW_OPTIONS: Partial<WorkerOptions> & { isolateExecutionTimeout: Duration } = {
  // Waiting runs beyond this are replayed when they wake, so that any number of them fit.
  maxCachedWorkflows: 500,
  // A run whose worker died moves to another this soon.
  stickyQueueScheduleToStartTimeout: '3s',
  // The SDK's guard against endless loops also counts time that the process was paused, and Node can abort as it
  // fires (nodejs/node#38503). Its 5 s is less than a stalled machine takes. The SDK reads this but does not list it.
  isolateExecutionTimeout: '2m',
};
