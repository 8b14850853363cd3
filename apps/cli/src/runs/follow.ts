import { readLog } from '@forge/sdk';
import { patiently } from '../api/waiting';
import type { Progress } from './progress';
import { readRun, type Run } from './run';
import { RunLogDocument, WaitsDocument } from './runs.generated';

/** Losing the last worker logs no event, so a quiet run is asked again what it waits for. */
const WAITS_CHECK_MS = 5000;

/** Shows a run's log from its start, through every wait, and returns the run once it has ended. */
export async function followRun(id: string, progress: Progress): Promise<Run> {
  const ask = patiently('The run', (text) => progress.say(text));
  let waitsDue = 0;
  const log = readLog(async (after) => (await ask(RunLogDocument, { id, after })).runLog);
  for await (const { events, ended } of log) {
    for (const event of events) progress.show(event);
    if (events.some(({ type }) => type !== 'text')) waitsDue = 0;
    if (ended || events.length > 0 || performance.now() < waitsDue) continue;
    const { run, approvals } = await ask(WaitsDocument, { id });
    progress.showWaits(id, run.waitingFor, approvals.nodes.toReversed());
    waitsDue = performance.now() + WAITS_CHECK_MS;
  }
  return readRun(id, ask);
}
