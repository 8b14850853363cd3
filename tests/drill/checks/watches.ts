import type { Evidence } from '../evidence';
import { examine, type Finding } from './finding';

export function sequencesGapless({ watches, runs }: Evidence): Finding {
  const logs = new Map(runs.map(({ id, events }) => [id, events]));
  return examine(watches, function* ({ runId, events, sawEnd }) {
    const label = `The subscriber of ${runId}`;
    const wrong = events.findIndex(({ seq }, index) => seq !== index + 1);
    if (wrong >= 0) yield `${label} got event ${events[wrong]!.seq} in place of ${wrong + 1}`;
    else if (!sawEnd) yield `${label} never saw the end`;
    else if (JSON.stringify(events) !== JSON.stringify(logs.get(runId)))
      yield `${label} got ${events.length} events that differ from the ${logs.get(runId)?.length} in the log`;
  });
}
