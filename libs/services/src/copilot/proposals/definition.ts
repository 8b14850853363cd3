import {
  compareFields,
  compareSteps,
  type CopilotKind,
  type Definition,
  type DefinitionOf,
  diffDefinitions,
  ForgeError,
  formatProblem,
  isError,
  KIND_RULES,
  namespaceOf,
  type Outcome,
  pathOfDefinition,
  pathOfReview,
  type Problem,
  type ReviewNote,
  type Runnable,
  sameDefinition,
} from '@forge/domain';
import { z } from 'zod';
import { requireRole } from '../../access/actors';
import { applyDefinitions, planDefinitions } from '../../definitions/apply';
import type { StoredDefinition } from '../../definitions/entities';
import { readFiles } from '../../definitions/files';
import { getDefinition, labelOf, queryDefinitions } from '../../definitions/find';
import { candidateOf } from '../../definitions/publish';
import { findEmbed, snippetOf } from '../../embeds/manage';
import type { Context } from '../../platform/platform';
import { hasUnreadDraft, noteDraftReading, noteReading } from '../../tools/readings';
import { getTrigger } from '../../triggers/find';
import { pathOfTrigger } from '../../triggers/trigger';
import { reviewBudget } from './budget';
import { reviewEmbed } from './embed';
import { basisOf, defineProposal, draftBasisOf, type Reviewer, trustNote } from './proposal';
import { reviewSchedule } from './trigger';

const reviewSteps: Reviewer<Runnable> = (_ctx, { before, after }) => {
  const steps = after.steps ?? [];
  const changes = compareSteps(before ?? {}, after);
  const drawn = after.kind === 'workflow' || changes.length > 0;
  return {
    diff: diffDefinitions(before, after),
    ...(drawn && { workflow: { steps, finally: after.finally, changes } }),
  };
};

const REVIEWERS: { [K in CopilotKind]: Reviewer<DefinitionOf<K>> } = {
  agent: reviewSteps,
  workflow: reviewSteps,
  skill: (_ctx, { before, after }) => ({ diff: diffDefinitions(before, after) }),
  plugin: (_ctx, { before, after }) => ({
    table: compareFields(before, after, { name: 'Name', description: 'Description', version: 'Version' }),
  }),
  config: (_ctx, { before, after }) => ({ diff: diffDefinitions(before, after) }),
  budget: reviewBudget,
  embed: reviewEmbed,
  schedule: reviewSchedule,
};

export function invalid(problems: Problem[]): ForgeError {
  const errors = problems.filter(isError).map(formatProblem);
  return new ForgeError('INVALID_DEFINITION', `It is not valid:\n${errors.join('\n')}`);
}

function readOne(yaml: string): Definition {
  const { all, definitions, problems } = readFiles([{ path: 'yaml', text: yaml }]);
  const barred = all.find(({ definition }) => !Object.hasOwn(REVIEWERS, definition.kind));
  if (barred) {
    const message = `You cannot write a definition of kind ${barred.definition.kind}. Give the user a link with console_link.`;
    throw new ForgeError('FORBIDDEN', message);
  }
  if (all.length > 1)
    throw new ForgeError('BAD_INPUT', 'Each change is allowed on its own, so propose one definition a call.');
  if (!definitions[0] || problems.some(isError)) throw invalid(problems);
  return definitions[0].definition;
}

/** Whom the change would break. Its errors are found when it is rehearsed. */
async function warningsOf(ctx: Context, yaml: string, draft: boolean): Promise<ReviewNote[]> {
  const { problems } = await planDefinitions(ctx, { files: [{ path: 'yaml', text: yaml }], draft }, 'apply');
  return problems
    .filter((problem) => !isError(problem))
    .map(({ field, message }) => ({
      tone: 'attention',
      text: `Warning${field && ` at ${field}`}: ${message}`,
    }));
}

async function placeOf(ctx: Context, row: StoredDefinition): Promise<string> {
  if (row.kind === 'schedule')
    return pathOfTrigger(await getTrigger(ctx, { kind: row.kind, name: row.name }));
  const view = { agent: '/edit', workflow: '/edit?view=canvas' }[row.kind as string] ?? '';
  return pathOfDefinition(row) + view;
}

async function save(
  ctx: Context,
  yaml: string,
  { kind, name }: Definition,
  version: number,
  draft: boolean,
): Promise<Outcome> {
  const input = { files: [{ path: 'yaml', text: yaml }], baseVersions: [{ kind, name, version }], draft };
  await applyDefinitions(ctx, input, 'apply').catch((error: unknown) => {
    const problems =
      error instanceof ForgeError ? (error.details?.problems as Problem[] | undefined) : undefined;
    throw problems ? invalid(problems) : error;
  });
  const row = await getDefinition(ctx, { kind, name, drafts: true });
  if (draft) {
    await noteDraftReading(ctx, row);
    return { type: 'saved', verb: 'Drafted', kind, name, version: row.draftVersion, path: pathOfReview(row) };
  }
  await noteReading(ctx, row);
  const embed = version === 0 ? await findEmbed(ctx, row.id) : undefined;
  return {
    type: 'saved',
    verb: version === 0 ? 'Created' : 'Changed',
    kind,
    name,
    version: row.latestVersion,
    path: await placeOf(ctx, row),
    ...(embed && { snippet: snippetOf(ctx.settings, embed) }),
  };
}

const NOT_LIVE: ReviewNote = {
  tone: 'neutral',
  text: 'Nothing that is live changes until the draft is published.',
};

async function requireMayDraft(
  ctx: Context,
  { kind }: Definition,
  row: StoredDefinition | undefined,
): Promise<void> {
  if (!KIND_RULES[kind].draftable)
    throw new ForgeError('BAD_INPUT', `The kind ${kind} has no drafts. Leave "draft" out.`);
  if (row && (await hasUnreadDraft(ctx, row))) {
    const message = `${labelOf(row)} has a draft, which this would replace. Read version ${row.draftVersion} with get_definition, and make your change to that.`;
    throw new ForgeError('CONFLICT', message);
  }
}

export const proposeChange = defineProposal({
  description:
    'Proposes one new or changed agent, workflow, skill, plugin, embed, schedule, config or budget. It replaces the saved one whole, ' +
    'once the user has allowed it. A "plugin" field puts an agent, workflow or skill into that plugin.',
  args: z.strictObject({
    yaml: z.string().describe('The whole definition, with its kind and name'),
    draft: z
      .boolean()
      .optional()
      .describe('Saves an agent, workflow, skill or config as a draft, which changes nothing that is live'),
  }),

  async propose(ctx, { yaml, draft = false }) {
    requireRole(ctx.actor, 'builder');
    const after = readOne(yaml);
    const { kind, name } = after;
    const row =
      (await queryDefinitions(ctx.db.manager, ctx.actor, { drafts: true })
        .andWhere({ namespace: namespaceOf(kind), name })
        .getOne()) ?? undefined;
    if (draft) await requireMayDraft(ctx, after, row);
    const base = (draft ? row?.draftVersion : null) ?? row?.latestVersion ?? 0;
    const before = row && base > 0 ? (await candidateOf(ctx.db.manager, row, base)).version.document : null;
    if (before && sameDefinition(before, after))
      throw new ForgeError(
        'BAD_INPUT',
        `That is ${labelOf(after)} exactly as it is saved, so there is nothing to change.`,
      );

    const reviewer = REVIEWERS[kind as CopilotKind] as Reviewer<Definition>;
    const { refusal, state = '', notes = [], ...shown } = await reviewer(ctx, { before, after, row });

    return {
      review: {
        ...shown,
        summary: `${draft ? 'Save a draft of' : before ? 'Change' : 'Create'} the ${kind} ${name}`,
        notes: [...(await warningsOf(ctx, yaml, draft)), ...notes, ...(draft ? [NOT_LIVE] : trustNote(row))],
      },
      basis: (draft ? draftBasisOf(row) : basisOf(row)) + state,
      subjects: row && [row],
      refusal,
      carryOut: (joined) => save(joined, yaml, after, base, draft),
    };
  },
});
