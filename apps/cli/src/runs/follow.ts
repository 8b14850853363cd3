import { setTimeout as sleep } from 'node:timers/promises';
import { patiently, PAUSE_MS } from '../api/waiting';
import type { Progress } from './progress';
import { readRun, type Run } from './run';
import { RunLogDocument, type RunLogQuery, WaitsDocument } from './runs.generated';

/** Losing the last worker logs no event, so a quiet run is asked again what it waits for. */
const WAITS_CHECK_MS = 5000;

/** Shows a run's log from its start, through every wait, and returns the run once it has ended. */
export async function followRun(id: string, progress: Progress): Promise<Run> {
  const ask = patiently('The run', (text) => progress.say(text));
  let after: string | null = null;
  let pause = PAUSE_MS.least;
  let waitsDue = 0;
  for (;;) {
    const batch: RunLogQuery['runLog'] = (await ask(RunLogDocument, { id, after })).runLog;
    for (const event of batch.events) progress.show(event);
    if (batch.ended) return readRun(id, ask);
    after = batch.cursor;
    if (batch.hasMore) continue;

    const isQuiet = batch.events.length === 0;
    if (batch.events.some(({ type }) => type !== 'text')) waitsDue = 0;
    if (isQuiet && performance.now() >= waitsDue) {
      const { run, approvals } = await ask(WaitsDocument, { id });
      progress.showWaits(id, run.waitingFor, approvals.nodes.toReversed());
      waitsDue = performance.now() + WAITS_CHECK_MS;
    }
    pause = isQuiet ? Math.min(pause * 1.3, PAUSE_MS.most) : PAUSE_MS.least;
    await sleep(pause);
  }
}
