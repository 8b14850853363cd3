import { GUARDED_TOOLS } from '../definitions';
import type { Decision, Effect, Evidence } from '../evidence';
import { examine, type Finding, groupBy } from './finding';

function yesesBefore({ ref, at }: Effect, decisions: Decision[]): Decision[] {
  return decisions.filter(
    (each) => each.ref === ref && each.status === 'approved' && each.confirmed && each.at <= at,
  );
}

export function effectsNotRepeated({ effects, decisions, retries }: Evidence): Finding {
  return examine(groupBy(effects, ({ ref }) => ref).values(), function* (sends) {
    for (const [repeats, effect] of sends.entries()) {
      const chosen =
        yesesBefore(effect, decisions).filter(({ kind }) => kind === 'unknownOutcome').length +
        retries.filter(({ confirmedRefs, at }) => confirmedRefs.includes(effect.ref) && at <= effect.at)
          .length;
      if (repeats > chosen)
        yield `${effect.ref} happened ${repeats + 1} times, and a person had chosen ${chosen} repeats`;
    }
  });
}

export function effectsApproved({ effects, decisions }: Evidence): Finding {
  const guarded = effects.filter(({ tool }) => GUARDED_TOOLS.includes(tool));
  return examine(guarded, function* (effect) {
    const approval = yesesBefore(effect, decisions).find(({ kind }) => kind !== 'unknownOutcome');
    if (!approval) yield `${effect.ref} happened without its approval`;
    else if (approval.amount !== effect.amount)
      yield `${effect.ref} was approved for ${approval.amount}, and sent for ${effect.amount}`;
  });
}

export function decisionsKept({ decisions, approvals, effects, cancellations }: Evidence): Finding {
  const statuses = new Map(approvals.map(({ id, status }) => [id, status]));
  const happened = new Set(effects.map(({ ref }) => ref));
  const cancelled = new Set(cancellations.map(({ runId }) => runId));
  const confirmed = decisions.filter((decision) => decision.confirmed);
  const asked = groupBy(decisions, ({ kind, ref }) => `${kind} ${ref}`);
  return examine(confirmed, function* ({ approvalId, runId, kind, ref, status }) {
    const stored = statuses.get(approvalId) ?? 'missing';
    if (stored !== status) yield `${ref} was ${status}, and its approval is now ${stored}`;
    if (status === 'approved' && !happened.has(ref) && !cancelled.has(runId))
      yield `${ref} was approved, and never happened`;
    if (kind !== 'unknownOutcome' && asked.get(`${kind} ${ref}`)!.length > 1)
      yield `${ref} was decided, and asked about again`;
  });
}

/** A call that was recorded before the cancellation may still arrive after it, from a worker that was slow or frozen. */
export function cancellationsHeld({ cancellations, runs, effects }: Evidence): Finding {
  return examine(cancellations, function* ({ runId, at }) {
    const { ticket, events } = runs.find(({ id }) => id === runId)!;
    const end = events.findIndex(({ type, status }) => type === 'run.status' && status === 'cancelled');
    const recorded = events
      .slice(0, end)
      .filter(({ kind, status }) => kind === 'tool' && status === 'started');
    const sent = effects.filter(({ run }) => run === runId);
    if (sent.length > recorded.length)
      yield `${ticket} sent ${sent.length} calls, and had recorded ${recorded.length} when it was cancelled`;
    const late = new Set(sent.filter((effect) => effect.at > at).map(({ ref }) => ref));
    if (late.size > 1) yield `${ticket} sent ${[...late].join(' and ')} after it was cancelled`;
  });
}
