import {
  type BudgetDefinition,
  ForgeError,
  isRunnable,
  type Located,
  namespaceOf,
  type Problem,
  problemAt,
} from '@forge/domain';
import { isWrite } from '../definitions/change';
import { errorAt } from '../definitions/checks';
import type { DefinitionHandler, Planning, Writing } from '../definitions/handlers';
import { readWorkspaceModels } from '../models/workspace-models';
import type { Posted } from '../platform/outbox';
import { runSql } from '../platform/sql';
import { type CapFault, capFaults } from '../runs/planned-caps';
import { warnOfBudgets } from './warn';

/** How many of a workspace's agents, workflows and models one plan warns of. */
const LISTED = 5;

type Fault = [caller: string, why: string | undefined];

function writtenBudgets({ changes }: Planning): [Located, BudgetDefinition][] {
  return [...changes].flatMap(([source, { item, definition }]): [Located, BudgetDefinition][] =>
    definition.kind === 'budget' && isWrite(item) ? [[source, definition]] : [],
  );
}

/** A model that could raise its own budget would not be held by it. In Forge's chat, an admin reviews the change. */
function refuseAgents(planning: Planning): Problem[] {
  if (!planning.ctx.actor.agent) return [];
  return writtenBudgets(planning).map(([source]) => errorAt(source, [], 'an agent cannot change a budget'));
}

function unenforceableTargets(source: Located, names: string[], faultOf: CapFault): Problem[] {
  return names.flatMap((name, index) => {
    const why = faultOf(name);
    return why ? errorAt(source, ['of', index], `a budget cannot be enforced on "${name}": ${why}`) : [];
  });
}

/** The default chat model, which Forge's own chat uses, and the embedding models. No step need name these. */
async function unnamedModelFaults({ manager, ctx, catalogue, changes }: Planning): Promise<Fault[]> {
  const { set, defaultModel } = await readWorkspaceModels(manager, ctx.settings, ctx.actor.workspaceId);
  const rewritten = [...changes.values()].flatMap(({ item }) => (item.kind === 'model' ? item.name : []));
  const embedders = catalogue.rows
    .flatMap(({ kind, name }) => (kind === 'model' && set.model(name)?.document) || [])
    .filter(({ type }) => type === 'embedding');
  return [...(defaultModel ? [defaultModel] : []), ...embedders]
    .filter(({ name }) => !rewritten.includes(name))
    .map((model) => [model === defaultModel ? "Forge's chat" : `"${model.name}"`, set.whyUnpriced(model)]);
}

/** Only warnings, since the budget is still enforced: by refusing those calls. */
async function refusedInWorkspace(
  planning: Planning,
  source: Located,
  faultOf: CapFault,
): Promise<Problem[]> {
  const written = [...planning.changes.values()].map(({ item }) => item);
  const names = [...planning.catalogue.rows, ...written].flatMap(({ kind, name }) =>
    namespaceOf(kind) === 'runnable' ? name : [],
  );
  const faults = [
    ...(await unnamedModelFaults(planning)),
    ...[...new Set(names)].sort().map((name): Fault => [`"${name}"`, faultOf(name)]),
  ];
  const refused = faults.flatMap(([caller, why]) =>
    why ? `this budget will refuse the calls of ${caller}, as it cannot be enforced on them: ${why}` : [],
  );
  const more = refused.length > LISTED ? [`it will refuse those of ${refused.length - LISTED} more`] : [];
  return [...refused.slice(0, LISTED), ...more].map((message) =>
    problemAt(source, { severity: 'warning', path: [], message }),
  );
}

/** The saved budgets that these changes leave as they are. */
async function keptBudgets(planning: Planning): Promise<BudgetDefinition[]> {
  const { catalogue } = planning;
  const written = writtenBudgets(planning).map(([, { name }]) => name);
  const rows = catalogue.rows.filter(({ kind, name }) => kind === 'budget' && !written.includes(name));
  if (rows.length > 0) await catalogue.load(rows);
  return rows.map((row) => catalogue.document(row) as BudgetDefinition);
}

async function checkEnforceable(planning: Planning): Promise<Problem[]> {
  const written = writtenBudgets(planning);
  const kept = await keptBudgets(planning);
  const covered = [...planning.changes].flatMap(([source, { item, definition }]) => {
    const budget = kept.find(({ of }) => of?.includes(item.name) ?? true);
    return budget && isWrite(item) && isRunnable(definition) ? { source, name: item.name, budget } : [];
  });
  if (written.length === 0 && covered.length === 0) return [];

  const { after } = await capFaults(planning);
  const problems = covered.flatMap(({ source, name, budget }) => {
    const why = after(name);
    const message = `the budget ${budget.name} will refuse its calls, as it cannot be enforced on them: ${why}`;
    return why ? problemAt(source, { severity: 'warning', path: [], message }) : [];
  });
  for (const [source, { of }] of written)
    problems.push(
      ...(of ? unenforceableTargets(source, of, after) : await refusedInWorkspace(planning, source, after)),
    );
  return problems;
}

/** One that has been raised, or that covers something else now, can warn again. */
async function saveBudgets({ manager, ctx: { actor }, writes }: Writing): Promise<Posted[]> {
  const budgets = writes.flatMap(({ definition, row }) =>
    definition.kind === 'budget' ? { ...definition, id: row?.id } : [],
  );
  for (const { id, name, spendUsd, per, of } of budgets) {
    await runSql(
      manager,
      `INSERT INTO workspace_budgets AS b VALUES ($1, $2, $3, $4, $5, CASE WHEN $6::text[] IS NOT NULL THEN ARRAY(
         SELECT id FROM definitions WHERE workspace_id = $2 AND namespace = 'runnable' AND name = ANY($6) AND deleted_at IS NULL
         ORDER BY id) END)
       ON CONFLICT (id) DO UPDATE SET cap_usd = excluded.cap_usd, per = excluded.per, of_ids = excluded.of_ids,
         warned_until = CASE WHEN excluded.cap_usd <= b.cap_usd AND excluded.per = b.per
           AND excluded.of_ids IS NOT DISTINCT FROM b.of_ids THEN b.warned_until END`,
      [id, actor.workspaceId, name, spendUsd, per, of],
    );
  }
  return budgets.length > 0 ? warnOfBudgets(manager, actor.workspaceId) : [];
}

/** Keeps each budget's latest version in `workspace_budgets`, where a call's transaction can read it. */
export const budgetDefinitions: DefinitionHandler = {
  refuse: (planning) => Promise.resolve(refuseAgents(planning)),
  check: checkEnforceable,
  onWrite: (writing) => () => saveBudgets(writing),
  async onDelete(manager, { id, kind }, actor) {
    if (kind !== 'budget') return;
    if (actor.agent) throw new ForgeError('FORBIDDEN', 'An agent cannot delete a budget.');
    await runSql(manager, 'DELETE FROM workspace_budgets WHERE id = $1', [id]);
  },
};
