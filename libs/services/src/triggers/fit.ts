import { type Located, type Problem, problemAt, triggerFindings } from '@forge/domain';
import type { Planning } from '../definitions/handlers';
import { readTriggers } from './trigger';

/**
 * Warns of the schedules whose runs a changed agent or workflow could no longer start. It is no error, since a
 * schedule cannot be given a variable before its target has it.
 */
export async function strandedSchedules({ manager, changes }: Planning): Promise<Problem[]> {
  const targets = new Map<string, Located>();
  const rewritten = new Set<string>();
  for (const [source, { row, item }] of changes) {
    if (!row || item.action !== 'update') continue;
    if (row.namespace === 'runnable') targets.set(row.id, source);
    else rewritten.add(row.id);
  }
  if (targets.size === 0) return [];
  const schedules = await readTriggers<'schedule'>(manager, `d.kind = 'schedule' AND t.target_id = ANY($1)`, [
    [...targets.keys()],
  ]);
  return schedules.flatMap(({ id, name, target, document: { vars = {}, message } }) => {
    const source = targets.get(target.id);
    if (!source || rewritten.has(id)) return [];
    return triggerFindings({ vars, message, complete: true }, source.definition).map((finding) =>
      problemAt(source, {
        severity: 'warning',
        path: [],
        message: `the schedule ${name} needs a change too: ${finding.message}`,
      }),
    );
  });
}
