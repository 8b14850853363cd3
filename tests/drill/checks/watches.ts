import type { Evidence } from '../evidence';
import { examine, type Finding } from './finding';

export function sequencesGapless({ watches, runs }: Evidence): Finding {
  const logs = new Map(runs.map(({ id, events }) => [id, events]));
  return examine(watches, function* ({ runId, events, sawEnd }) {
    const label = `The subscriber of ${runId}`;
    // A subscription ends with its run, and the answer to a call that had left may be logged after that.
    const log = logs.get(runId) ?? [];
    const hasEnded = log
      .slice(0, events.length)
      .some(({ type, status }) => type === 'run.status' && status === 'cancelled');
    const due = log.filter(({ type }, index) => index < events.length || !hasEnded || type !== 'call.status');
    const wrong = events.findIndex(({ seq }, index) => seq !== index + 1);
    if (wrong >= 0) yield `${label} got event ${events[wrong]!.seq} in place of ${wrong + 1}`;
    else if (!sawEnd) yield `${label} never saw the end`;
    else if (JSON.stringify(events) !== JSON.stringify(due))
      yield `${label} got ${events.length} events that differ from the ${log.length} in the log`;
  });
}
