import { CAP_USD } from '../definitions';
import type { RunRecord } from '../evidence';
import { ticketOf } from '../refs';
import type { Facts } from './facts';
import { examine, type Finding, groupBy, together } from './finding';

/** The receiver answered it so. Whether that answer reached a worker, only the run's end tells. */
function heard500({ id, ticket, error }: RunRecord, { effectsOfTicket }: Facts): boolean {
  return (
    error?.code === 'http_error' &&
    effectsOfTicket.of(ticket).some(({ run, lateStatus }) => run === id && lateStatus === 500)
  );
}

/** No fault is a reason to fail. Only the definition, a person's no or cancellation, a refusal and a 500 with no `retry` are. */
function expectedEnds(facts: Facts): (run: RunRecord) => string {
  const cancelled = new Set(facts.cancellations.map(({ runId }) => runId));
  const refused = new Set(facts.refusals.map(({ run }) => run));
  const noes = groupBy(
    facts.decisions.filter(
      ({ confirmed, status, kind }) => confirmed && status === 'rejected' && kind !== 'beforeUndo',
    ),
    ({ ref }) => ticketOf(ref),
  );
  return (run) => {
    if (run.trigger === 'cleanup') return 'succeeded';
    if (cancelled.has(run.id)) return 'cancelled cancelled';
    if (run.name === 'capped') return 'failed item_failed';
    if (run.name === 'doomed') return 'failed stopped';
    // A co-agent's counts too, or its caller's model would try the call again.
    const own = noes.of(run.ticket).filter(({ runId }) => {
      const asker = facts.runOf.get(runId);
      return asker?.id === run.id || asker?.parentId === run.id;
    });
    if (own.some(({ kind }) => kind === 'unknownOutcome')) return 'failed unknown_outcome';
    if (refused.has(run.id) || (['invoice', 'claim'].includes(run.name) && heard500(run, facts)))
      return 'failed http_error';
    // A model is told that its call was refused, and goes on. In a race, the other branch does.
    return own.length === 0 || ['refund', 'race'].includes(run.name) ? 'succeeded' : 'rejected rejected';
  };
}

export function runsEnded(facts: Facts): Finding {
  const { accepted, runs, runsOfTicket } = facts;
  const expectedEnd = expectedEnds(facts);
  const ended = examine(runs, function* (run) {
    const end = [run.status, run.error?.code].filter(Boolean).join(' ');
    const expected = expectedEnd(run);
    if (end !== expected)
      yield `${run.ticket} (${run.id}) is "${end}", not "${expected}". ${run.error?.message ?? ''}`;
    for (const { status } of run.parts)
      if (['queued', 'running', 'waiting'].includes(status))
        yield `${run.ticket} has a part that is still ${status}`;
  });
  const once = examine(accepted, function* ({ ticket, runId }) {
    const found = runsOfTicket.of(ticket).filter(({ parentId, trigger }) => !parentId && trigger !== 'retry');
    if (found.length !== 1) yield `${ticket} was accepted, and has ${found.length} runs`;
    else if (runId && found[0]!.id !== runId) yield `${ticket} was accepted as ${runId}, which is gone`;
  });
  return together(ended, once);
}

export function retriesStartedOnce({ retries, runsOfTicket }: Facts): Finding {
  return examine(retries, function* ({ ticket, runId }) {
    const ids = runsOfTicket.of(ticket).flatMap(({ id, trigger }) => (trigger === 'retry' ? id : []));
    if (ids.join() !== (runId ?? ''))
      yield `${ticket} was ${runId ? 'retried once' : 'not retried'}, and has ${ids.length} retries`;
  });
}

export function capsHeld({ runs, modelLog }: Facts): Finding {
  const requests = groupBy(modelLog, ({ runId }) => runId);
  const capped = runs.filter(({ id, name }) => name === 'capped' && requests.has(id));
  return examine(capped, function* ({ id, ticket, costUsd }) {
    const billed = requests.of(id).reduce((sum, { billedUsd }) => sum + billedUsd, 0);
    if (billed > CAP_USD) yield `${ticket} was billed $${billed}, past its cap of $${CAP_USD}`;
    if (costUsd === null || costUsd > CAP_USD) yield `${ticket} shows a cost of $${costUsd}, past its cap`;
    // Forge keeps ten decimal places.
    else if (costUsd < billed - 1e-9)
      yield `${ticket} shows a cost of $${costUsd}, and was billed $${billed}`;
  });
}

/** A fault that meets an idle Forge proves nothing. */
export function faultsMetWork({ strikes, runs }: Facts): Finding {
  const byStart = runs.toSorted((a, b) => a.createdAt - b.createdAt);
  let [next, lastEnd] = [0, 0];
  return examine(
    strikes.toSorted((a, b) => a.at - b.at),
    function* ({ kind, at }) {
      for (; byStart[next] && byStart[next]!.createdAt < at; next++)
        lastEnd = Math.max(lastEnd, byStart[next]!.endedAt ?? 0);
      if (lastEnd <= at)
        yield `No run was open at the ${kind} of ${new Date(at).toISOString()} and ended after it`;
    },
  );
}
