import { CLEANUP_STEPS, GUARDED_STEPS } from '../definitions';
import type { Decision, Effect } from '../evidence';
import { stepOf } from '../refs';
import type { Facts } from './facts';
import { examine, type Finding, groupBy } from './finding';

function yesesBefore({ ref, at }: Effect, { decisionsOfRef }: Facts): Decision[] {
  return decisionsOfRef
    .of(ref)
    .filter((each) => each.status === 'approved' && each.confirmed && each.at <= at);
}

export function effectsNotRepeated(facts: Facts): Finding {
  const inBulk = facts.bulkRetries.flatMap(({ at, runs }) =>
    runs.flatMap((run) => (run.retryId ? { ...run, at } : [])),
  );
  const confirmations = groupBy(
    [...facts.retries, ...inBulk].flatMap(({ at, confirmedRefs }) =>
      confirmedRefs.map((ref) => ({ ref, at })),
    ),
    ({ ref }) => ref,
  );
  return examine(facts.sends, function* ([ref, sends]) {
    for (const [repeats, effect] of sends.entries()) {
      const chosen =
        yesesBefore(effect, facts).filter(({ kind }) => kind === 'unknownOutcome').length +
        confirmations.of(ref).filter(({ at }) => at <= effect.at).length;
      if (repeats > chosen)
        yield `${ref} happened ${repeats + 1} times, and a person had chosen ${chosen} repeats`;
    }
  });
}

export function effectsApproved(facts: Facts): Finding {
  const guarded = facts.effects.filter(({ ref }) => GUARDED_STEPS.includes(stepOf(ref)));
  return examine(guarded, function* (effect) {
    const approval = yesesBefore(effect, facts).find(({ kind }) => kind === 'step' || kind === 'tool');
    if (!approval) yield `${effect.ref} happened without its approval`;
    else if (approval.amount !== effect.amount)
      yield `${effect.ref} was approved for ${approval.amount}, and sent for ${effect.amount}`;
  });
}

export function decisionsKept({
  decisions,
  approvals,
  sends,
  decisionsOfRef,
  runs,
  refusals,
}: Facts): Finding {
  const statuses = new Map(approvals.map(({ id, status }) => [id, status]));
  // Whether it was right to stop a run or a branch is for other checks to say.
  const stopped = new Set(
    runs
      .flatMap((run) => [run, ...run.parts])
      .flatMap(({ id, status }) => (status === 'cancelled' ? id : [])),
  );
  const refused = new Set(refusals.map(({ ref }) => ref));
  const confirmed = decisions.filter((decision) => decision.confirmed);
  return examine(confirmed, function* ({ approvalId, runId, kind, ref, status }) {
    const stored = statuses.get(approvalId) ?? 'missing';
    if (stored !== status) yield `${ref} was ${status}, and its approval is now ${stored}`;
    if (status === 'approved' && !sends.has(ref) && !refused.has(ref) && !stopped.has(runId))
      yield `${ref} was approved, and never happened`;
    if (kind !== 'unknownOutcome' && decisionsOfRef.of(ref).filter((each) => each.kind === kind).length > 1)
      yield `${ref} was decided, and asked about again`;
  });
}

/** A call that was recorded before the cancellation may still arrive after it, from a worker that was slow or frozen. */
export function cancellationsHeld({ cancellations, runOf, effectsOfTicket }: Facts): Finding {
  return examine(cancellations, function* ({ runId, at }) {
    const run = runOf.get(runId);
    if (!run) return yield `${runId} was cancelled, and is gone`;
    const { ticket, events } = run;
    const end = events.findIndex(({ type, status }) => type === 'run.status' && status === 'cancelled');
    const recorded = events
      .slice(0, end)
      .filter(({ kind, status }) => kind === 'tool' && status === 'started');
    const sent = effectsOfTicket
      .of(ticket)
      .filter(({ run, ref }) => run === runId && !CLEANUP_STEPS.includes(stepOf(ref)));
    if (sent.length > recorded.length)
      yield `${ticket} sent ${sent.length} calls, and had recorded ${recorded.length} when it was cancelled`;
    const late = new Set(sent.filter((effect) => effect.at > at).map(({ ref }) => ref));
    if (late.size > 1) yield `${ticket} sent ${[...late].join(' and ')} after it was cancelled`;
  });
}
