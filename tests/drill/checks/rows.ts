import { stepOf, ticketOf } from '../refs';
import type { Facts } from './facts';
import { examine, type Finding } from './finding';

/** Forge can ask the database what became of a commit, so no fault excuses a second row or a question. */
export function rowsWrittenOnce({ sends, decisionsOfRef, first }: Facts): Finding {
  const writes = [...sends].filter(([, [effect]]) => effect!.via === 'sql');
  return examine(writes, function* ([ref, rows]) {
    if (rows.length > 1) yield `${ref} has ${rows.length} rows`;
    if (decisionsOfRef.of(ref).some(({ kind }) => kind === 'unknownOutcome'))
      yield `${ref} needed a person to say what became of it`;
    // A try that is rolled back uses up an id too, so this tells whether the step kept the result of the one that counted.
    const entered = first(ticketOf(ref), 'enter/1')?.id;
    if (stepOf(ref) === 'settle' && rows[0]!.note !== entered)
      yield `${ref} was told of row ${rows[0]!.note}, not ${entered}`;
  });
}
