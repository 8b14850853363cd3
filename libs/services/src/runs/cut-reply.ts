import { type CallResult, type Failure, isCutReply, speakingStepOf, WHOLE_STEP } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { loadPlan } from '../journal/plan';
import { runSql } from '../platform/sql';

/** What there is of a reply that was cut, for a run that the caller may read. Empty for a run that ended otherwise. */
export async function readCutReply(
  manager: EntityManager,
  { id, error }: { id: string; error: Failure | null },
): Promise<string> {
  const plan = isCutReply(error) ? await loadPlan(manager, id) : undefined;
  if (!plan) return '';
  const [call] = await runSql<{ result: CallResult | null }>(
    manager,
    `SELECT c.result FROM run_visits v JOIN run_calls c ON (c.run_id, c.visit, c.item) = (v.run_id, v.number, v.item)
     WHERE v.run_id = $1 AND v.item = ${WHOLE_STEP} AND v.step_id = $2 AND v.status = 'failed' AND starts_with(c.key, 'turn')
       AND c.kind IN ('model', 'runtime') ORDER BY v.number DESC, c.number DESC LIMIT 1`,
    [id, speakingStepOf(plan.definition)],
  );
  return call?.result?.text ?? '';
}
