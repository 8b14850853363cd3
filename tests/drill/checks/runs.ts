import type { Decision, Evidence, RunRecord } from '../evidence';
import { examine, type Finding, groupBy } from './finding';

/** No fault is a reason to fail. Only a cap and a person's no are. */
function expectedEnd(run: RunRecord, children: RunRecord[], decisions: Decision[]): string {
  if (run.spendCapUsd !== null) return 'failed item_failed';
  const noTo = ({ id }: RunRecord) =>
    decisions.find((each) => each.runId === id && each.confirmed && each.status === 'rejected');
  // A co-agent's counts too, or its caller's model would try the call again.
  if ([run, ...children].some((each) => noTo(each)?.kind === 'unknownOutcome'))
    return 'failed unknown_outcome';
  // A model is told that its call was refused, and goes on.
  return !noTo(run) || run.name === 'refund' ? 'succeeded' : 'rejected rejected';
}

export function runsEnded({ accepted, runs, decisions }: Evidence): Finding {
  const ordered = runs.filter(({ parentId, scheduledAt }) => !parentId && !scheduledAt);
  const byTicket = groupBy(ordered, ({ ticket }) => ticket);
  const byParent = groupBy(runs, ({ parentId }) => parentId ?? '');
  const once = examine(accepted, function* ({ ticket, runId }) {
    const found = byTicket.get(ticket) ?? [];
    if (found.length !== 1) yield `${ticket} was accepted, and has ${found.length} runs`;
    else if (runId && found[0]!.id !== runId) yield `${ticket} was accepted as ${runId}, which is gone`;
  });
  const ended = examine(runs, function* (run) {
    const end = [run.status, run.error?.code].filter(Boolean).join(' ');
    const expected = expectedEnd(run, byParent.get(run.id) ?? [], decisions);
    if (end !== expected)
      yield `${run.ticket} (${run.id}) is "${end}", not "${expected}". ${run.error?.message ?? ''}`;
  });
  return { examined: ended.examined, violations: [...once.violations, ...ended.violations] };
}

export function capsHeld({ runs, modelLog }: Evidence): Finding {
  const requests = groupBy(modelLog, ({ runId }) => runId);
  const capped = runs.filter(({ id, spendCapUsd }) => spendCapUsd !== null && requests.has(id));
  return examine(capped, function* ({ id, ticket, spendCapUsd, costUsd }) {
    const billed = requests.get(id)!.reduce((sum, { billedUsd }) => sum + billedUsd, 0);
    if (billed > spendCapUsd!) yield `${ticket} was billed $${billed}, past its cap of $${spendCapUsd}`;
    if (costUsd === null || costUsd > spendCapUsd!)
      yield `${ticket} shows a cost of $${costUsd}, past its cap`;
    // Forge keeps ten decimal places.
    else if (costUsd < billed - 1e-9)
      yield `${ticket} shows a cost of $${costUsd}, and was billed $${billed}`;
  });
}
