import { FINALLY, KINDS_WITH_CLEANUP, UNDOS } from '../definitions';
import type { RunRecord } from '../evidence';
import type { Facts } from './facts';
import { examine, type Finding } from './finding';

function withCleanup({ topRuns }: Facts): RunRecord[] {
  return topRuns.filter(({ name }) => KINDS_WITH_CLEANUP.includes(name));
}

export function stepsUndone(facts: Facts): Finding {
  const { first, decisionsOfRef } = facts;
  const runs = withCleanup(facts);
  const { violations } = examine(runs, function* ({ ticket, status }) {
    let undoOfEarlierStep = Infinity;
    for (const [step, undo] of Object.entries(UNDOS)) {
      const ref = `${ticket}/${step}/1`;
      const [done, undone] = [first(ticket, `${step}/1`), first(ticket, `${undo}/1`)];
      // A call that was still on its way when the person looked for it is left standing, on their word.
      const isLeft = decisionsOfRef
        .of(ref)
        .some(({ kind, status }) => kind === 'beforeUndo' && status === 'rejected');
      if (done && !undone && status !== 'succeeded' && !isLeft) yield `${ref} was never undone`;
      if (!undone) continue;
      if (status === 'succeeded') yield `${ref} was undone, though its run succeeded`;
      if (!done || done.at > undone.at) yield `${ref} was undone before it was done`;
      else if (done.via === 'sql' && undone.note !== done.id)
        yield `${ref} made row ${done.id}, and its undo named ${undone.note}`;
      if (undone.at > undoOfEarlierStep) yield `${ref} was undone after an earlier step`;
      undoOfEarlierStep = undone.at;
    }
  });
  return { examined: runs.filter(({ status }) => status !== 'succeeded').length, violations };
}

export function finallyRan(facts: Facts): Finding {
  const { first } = facts;
  return examine(withCleanup(facts), function* ({ ticket, status }) {
    const close = first(ticket, `${FINALLY}/1`);
    if (!close) return yield `${ticket} never did its finally`;
    if (close.note !== status) yield `${ticket} is ${status}, and its finally read ${close.note}`;
    if (Object.values(UNDOS).some((undo) => (first(ticket, `${undo}/1`)?.at ?? 0) > close.at))
      yield `${ticket} did its finally before an undo`;
  });
}
