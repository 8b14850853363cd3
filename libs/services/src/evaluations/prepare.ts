import {
  COPILOT,
  type EvaluationDefinition,
  firstLine,
  ForgeError,
  isJudged,
  LIMITS,
  missingFor,
  type ModelDefinition,
  nameOfScorer,
  type PinnedSet,
  requireSpendCap,
  type Runnable,
  type ScoredCase,
  type Scorer,
  scorersOf,
  type SourceFile,
  toText,
} from '@forge/domain';
import { requireRole } from '../access/actors';
import { NO_SETTINGS, pinCopilot } from '../copilot-agent/agent';
import type { StoredDefinition } from '../definitions/entities';
import { findDefinition, getDefinition, queryDefinitions } from '../definitions/find';
import { type Wanted, wantedBy } from '../definitions/versions';
import { latestOf } from '../definitions/latest';
import { goldenCases } from '../golden/review';
import { chooseModel, modelsOf } from '../models/setup';
import { withoutNul } from '../platform/input';
import type { Context } from '../platform/platform';
import { requireCouldStart } from '../runs/may-start';
import { pinDefinitions, requireEnforceableCaps, whyUncappable } from '../runs/pinning';
import { type ColumnChoices, importCases } from './case-files';

export interface EvaluationRequest {
  /** An evaluation's, or with cases of its own, an agent's or a workflow's. */
  name: string;
  /** Says which, where both have the name. */
  saved?: boolean | null;
  /** The target's. Default: the latest. */
  version?: number | null;
  /** Evaluates the drafts of the target and of what it uses. */
  draft?: boolean | null;
  /** Each of these three takes the place of the evaluation's own. */
  caseFile?: SourceFile | null;
  goldenSet?: string | null;
  spendUsd?: number | null;
  /** Of the `caseFile`. */
  columns?: ColumnChoices | null;
}

/** All that is settled before an evaluation starts. */
interface PreparedEvaluation {
  saved?: StoredDefinition;
  target: StoredDefinition;
  collection?: StoredDefinition;
  settings: Partial<EvaluationDefinition> & { scorers: Scorer[] };
  pinned: PinnedSet;
  judge: ModelDefinition | null;
  cases: ScoredCase[];
  ignoredColumns?: string[];
}

/** Forge itself is judged by the tools that it reaches for as well as by what it says. */
const OF_FORGE: Partial<EvaluationDefinition> = {
  scorers: [{ type: 'tools' }, { type: 'contains', ignoreCase: true }],
};

async function findSaved(
  ctx: Context,
  { name, saved, caseFile, goldenSet }: EvaluationRequest,
): Promise<StoredDefinition | undefined> {
  const exists = (namespace: string): Promise<boolean> =>
    queryDefinitions(ctx.db.manager, ctx.actor, { drafts: true })
      .andWhere({ namespace, name: withoutNul(name) })
      .getExists();
  const [isEvaluation, isRunnable] = [await exists('evaluation'), await exists('runnable')];
  const hasCases = Boolean(caseFile ?? goldenSet);
  return (saved ?? (isEvaluation === isRunnable ? !hasCases : isEvaluation))
    ? findDefinition(ctx, 'evaluation', name)
    : undefined;
}

async function pinTarget(
  ctx: Context,
  name: string,
  version: Wanted,
): Promise<{ row: StoredDefinition; pinned: PinnedSet }> {
  if (name === COPILOT) return pinCopilot(ctx, NO_SETTINGS);
  const row = await getDefinition(ctx, { name, drafts: version === 'draft' });
  // An evaluation is how an edit is tried before anyone trusts it.
  const pinned = await pinDefinitions(ctx, row, version ?? row.latestVersion);
  await requireCouldStart(ctx.db.manager, ctx.actor, row.id, pinned.pins);
  return { row, pinned };
}

/** Checks the request, and changes nothing. */
export async function prepareEvaluation(
  ctx: Context,
  request: EvaluationRequest,
): Promise<PreparedEvaluation> {
  requireRole(ctx.actor, 'builder');
  const { manager } = ctx.db;
  const saved = await findSaved(ctx, request);
  const unsaved = request.name === COPILOT ? OF_FORGE : {};
  const own: Partial<EvaluationDefinition> = saved ? await latestOf<'evaluation'>(manager, saved) : unsaved;
  const { row: target, pinned } = await pinTarget(ctx, own.target ?? request.name, wantedBy(request));
  const runnable = pinned.byId(target.id);
  const replaced = Boolean(request.caseFile ?? request.goldenSet);
  const goldenSet = (replaced ? request.goldenSet : own.goldenSet) ?? undefined;
  const collection = goldenSet ? await findDefinition(ctx, 'collection', goldenSet) : undefined;
  const file = request.caseFile && (await importCases(request.caseFile, runnable, request.columns ?? {}));
  const cases = [
    ...(file ? file.cases : replaced ? [] : (own.cases ?? [])),
    ...(collection ? await goldenCases(manager, collection.id) : []),
  ];
  const settings = {
    ...own,
    scorers: scorersOf({ scorers: own.scorers, goldenSet }),
    spendUsd: request.spendUsd ?? own.spendUsd,
  };
  requireScorable(cases, settings.scorers, goldenSet);
  const judge = settings.scorers.some(({ type }) => isJudged(type))
    ? await judgeOf(ctx, settings.judge, pinned, runnable)
    : null;
  requireRunnable(
    pinned,
    runnable,
    settings,
    judge ? (await modelsOf(ctx)).set.whyUnpriced(judge) : undefined,
  );
  return { saved, target, collection, settings, pinned, judge, cases, ignoredColumns: file?.ignored };
}

function requireScorable(cases: ScoredCase[], scorers: Scorer[], goldenSet: string | undefined): void {
  if (cases.length === 0) {
    const advice = goldenSet
      ? `Accept some items on the Golden set tab of ${goldenSet}.`
      : 'Add some, or give a file of them.';
    throw new ForgeError('BAD_INPUT', `There are no cases. ${advice}`);
  }
  if (cases.length > LIMITS.casesPerEvaluation)
    throw new ForgeError('TOO_LARGE', `An evaluation takes at most ${LIMITS.casesPerEvaluation} cases.`);
  for (const [index, given] of cases.entries()) {
    for (const scorer of scorers) {
      const field = missingFor(scorer, given);
      const which = `Case ${index + 1} (${firstLine(toText(given.input), 60)})`;
      if (field)
        throw new ForgeError(
          'BAD_INPUT',
          `${which} has no "${field}", which the ${nameOfScorer(scorer)} scorer needs.`,
          { field: 'caseFile' },
        );
    }
  }
}

async function judgeOf(
  ctx: Context,
  name: string | undefined,
  pinned: PinnedSet,
  target: Runnable,
): Promise<ModelDefinition> {
  const judge = name
    ? (await chooseModel(ctx, name)).document
    : (pinned.pins.defaultModel ?? pinned.modelsFrom(target).find(Boolean));
  if (!judge)
    throw new ForgeError('BAD_INPUT', 'There is no model to judge with. Name one in "judge".', {
      field: 'judge',
    });
  return judge;
}

function requireRunnable(
  pinned: PinnedSet,
  target: Runnable,
  { spendUsd, sideEffects }: Partial<EvaluationDefinition>,
  whyJudgeUnpriced: string | undefined,
): void {
  requireEnforceableCaps(pinned, target);
  if (!sideEffects && pinned.stepsFrom(target).some((place) => pinned.engineOf(...place) === 'runs')) {
    const why = 'whose tools Forge cannot hold back. Only an evaluation with "sideEffects: true" runs it.';
    throw new ForgeError('BAD_INPUT', `A step of ${target.name} is performed by a runtime, ${why}`);
  }
  if (spendUsd === undefined) return;
  const field = 'spendUsd';
  requireSpendCap(spendUsd, field);
  const why = whyUncappable(pinned, target) ?? whyJudgeUnpriced;
  if (why)
    throw new ForgeError('BAD_INPUT', `The spend cap cannot be enforced on ${target.name}: ${why}`, {
      field,
    });
}
