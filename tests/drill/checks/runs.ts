import type { Evidence, RunRecord } from '../evidence';
import { examine, type Finding, groupBy } from './finding';

/** The receiver answered it so. Whether that answer reached a worker, only the run's end tells. */
function heard500({ id, error }: RunRecord, { effects }: Evidence): boolean {
  return (
    error?.code === 'http_error' && effects.some(({ run, lateStatus }) => run === id && lateStatus === 500)
  );
}

/** No fault is a reason to fail. Only a cap, a person's no and a 500 with no `retry` are. */
function expectedEnd(run: RunRecord, children: RunRecord[], evidence: Evidence): string {
  const { decisions, cancellations } = evidence;
  if (cancellations.some(({ runId }) => runId === run.id)) return 'cancelled cancelled';
  if (run.spendCapUsd !== null) return 'failed item_failed';
  const noTo = ({ id }: RunRecord) =>
    decisions.find((each) => each.runId === id && each.confirmed && each.status === 'rejected');
  // A co-agent's counts too, or its caller's model would try the call again.
  if ([run, ...children].some((each) => noTo(each)?.kind === 'unknownOutcome'))
    return 'failed unknown_outcome';
  if (run.name === 'invoice' && heard500(run, evidence)) return 'failed http_error';
  // A model is told that its call was refused, and goes on.
  return !noTo(run) || run.name === 'refund' ? 'succeeded' : 'rejected rejected';
}

export function runsEnded(evidence: Evidence): Finding {
  const { accepted, runs } = evidence;
  const ordered = runs.filter(
    ({ parentId, scheduledAt, trigger }) => !parentId && !scheduledAt && trigger !== 'retry',
  );
  const byTicket = groupBy(ordered, ({ ticket }) => ticket);
  const byParent = groupBy(runs, ({ parentId }) => parentId ?? '');
  const once = examine(accepted, function* ({ ticket, runId }) {
    const found = byTicket.get(ticket) ?? [];
    if (found.length !== 1) yield `${ticket} was accepted, and has ${found.length} runs`;
    else if (runId && found[0]!.id !== runId) yield `${ticket} was accepted as ${runId}, which is gone`;
  });
  const ended = examine(runs, function* (run) {
    const end = [run.status, run.error?.code].filter(Boolean).join(' ');
    const expected = expectedEnd(run, byParent.get(run.id) ?? [], evidence);
    if (end !== expected)
      yield `${run.ticket} (${run.id}) is "${end}", not "${expected}". ${run.error?.message ?? ''}`;
  });
  return { examined: ended.examined, violations: [...once.violations, ...ended.violations] };
}

export function retriesStartedOnce({ retries, runs }: Evidence): Finding {
  const started = groupBy(
    runs.filter(({ trigger }) => trigger === 'retry'),
    ({ ticket }) => ticket,
  );
  return examine(retries, function* ({ ticket, runId }) {
    const ids = (started.get(ticket) ?? []).map(({ id }) => id);
    if (ids.join() !== (runId ?? ''))
      yield `${ticket} was ${runId ? 'retried once' : 'not retried'}, and has ${ids.length} retries`;
  });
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
