import { noopMetricMeter } from '@temporalio/common';
import { DefaultLogger } from '@temporalio/worker';
import { compileWorkerOptions } from '@temporalio/worker/lib/worker-options';
import { WORKFLOW_OPTIONS } from './workflow-options';

test('the SDK takes the unlisted option that lets a paused worker go on', () => {
  const options = { taskQueue: 'any', ...WORKFLOW_OPTIONS };
  const compiled = compileWorkerOptions(options, new DefaultLogger('ERROR'), noopMetricMeter);
  expect(compiled.isolateExecutionTimeoutMs).toBe(120_000);
});
