import { type Pin, allStepsOf } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';
import type { RunPlan } from './plan';

const NOT_ADMINS =
  "This one was started by an untrusted run, by a webhook or an embed that is not an admin's, or by a trigger that reads an untrusted config.";

/** The run's definition and its callers', with their skills and configs, and the agents that performed the calling steps. */
async function vouchersOfRun(manager: EntityManager, { run, pinned }: RunPlan): Promise<Pin[]> {
  const places = await runSql<{ definitionId: string; stepId: string | null }>(
    manager,
    `SELECT r.definition_id AS "definitionId", v.step_id AS "stepId" FROM runs r
     LEFT JOIN run_calls c ON c.run_id = r.id AND c.child_run_id = ANY($1)
     LEFT JOIN run_visits v ON (v.run_id, v.number, v.item) = (c.run_id, c.visit, c.item)
     WHERE r.id = ANY($1)`,
    [run.lineage],
  );
  return places.flatMap(({ definitionId, stepId }) => {
    const owner = pinned.byId(definitionId);
    const calling = allStepsOf(owner).find(({ id }) => id === stepId);
    const others = calling ? pinned.vouchersOf(owner, calling) : pinned.vouchersNamedBy(owner);
    return [pinned.get('runnable', owner.name), ...others];
  });
}

/** Names the versions that keep a step from being trusted, and says what mends that. */
export async function explainDistrust(
  manager: EntityManager,
  plan: RunPlan,
  vouchers: Pin[],
): Promise<string> {
  if (plan.policy.whyUntrusted && !plan.run.trusted) return plan.policy.whyUntrusted;
  const pins = [...(await vouchersOfRun(manager, plan)), ...vouchers];
  const idsOf = (some: Pin[]): string[] => some.map(({ versionId }) => versionId);
  const lacking = await runSql<{ label: string; trusted: boolean }>(
    manager,
    `SELECT format('%s/%s v%s', d.kind, d.name, v.version) AS label, v.trusted
     FROM definition_versions v JOIN definitions d ON d.id = v.definition_id
     WHERE v.id = ANY($1) AND (NOT v.trusted OR v.id = ANY($2)) ORDER BY label`,
    [idsOf(pins), idsOf(pins.filter(({ trusted }) => !trusted))],
  );
  const list = (rows: typeof lacking): string =>
    new Intl.ListFormat('en-GB').format(rows.map(({ label }) => label));
  const unmarked = lacking.filter(({ trusted }) => !trusted);
  if (unmarked.length > 0) return `An admin can review and trust ${list(unmarked)}. Then retry the run.`;
  return lacking.length > 0
    ? `This one began before an admin trusted ${list(lacking)}. Retry it.`
    : NOT_ADMINS;
}
