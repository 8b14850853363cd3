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
  namespaceOf,
  type Outcome,
  pathOfDefinition,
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
import { latestOf } from '../../definitions/latest';
import { findEmbed, snippetOf } from '../../embeds/manage';
import type { Context } from '../../platform/platform';
import { noteReading } from '../../tools/readings';
import { getTrigger } from '../../triggers/find';
import { pathOfTrigger } from '../../triggers/trigger';
import { reviewEmbed } from './embed';
import { basisOf, defineProposal, type Reviewer, trustNote } from './proposal';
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
  embed: reviewEmbed,
  schedule: reviewSchedule,
};

export function invalid(problems: Problem[]): ForgeError {
  const errors = problems.filter(isError).map(formatProblem);
  return new ForgeError('INVALID_DEFINITION', `It is not valid:\n${errors.join('\n')}`);
}

function readOne(yaml: string): Definition {
  const { drafts, definitions, problems } = readFiles([{ path: 'yaml', text: yaml }]);
  const barred = drafts.find(({ definition }) => !Object.hasOwn(REVIEWERS, definition.kind));
  if (barred) {
    const message = `You cannot write a definition of kind ${barred.definition.kind}. Give the user a link with console_link.`;
    throw new ForgeError('FORBIDDEN', message);
  }
  if (drafts.length > 1)
    throw new ForgeError('BAD_INPUT', 'Each change is allowed on its own, so propose one definition a call.');
  if (!definitions[0] || problems.some(isError)) throw invalid(problems);
  return definitions[0].definition;
}

/** Whom the change would break. Its errors are found when it is rehearsed. */
async function warningsOf(ctx: Context, yaml: string): Promise<ReviewNote[]> {
  const { problems } = await planDefinitions(ctx, { files: [{ path: 'yaml', text: yaml }] }, 'apply');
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
): Promise<Outcome> {
  const input = { files: [{ path: 'yaml', text: yaml }], baseVersions: [{ kind, name, version }] };
  await applyDefinitions(ctx, input, 'apply').catch((error: unknown) => {
    const problems =
      error instanceof ForgeError ? (error.details?.problems as Problem[] | undefined) : undefined;
    throw problems ? invalid(problems) : error;
  });
  const row = await getDefinition(ctx, { kind, name });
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

export const proposeChange = defineProposal({
  description:
    'Proposes one new or changed agent, workflow, skill, plugin, embed or schedule. It replaces the saved one whole, ' +
    'once the user has allowed it. A "plugin" field puts an agent, workflow or skill into that plugin.',
  args: z.strictObject({ yaml: z.string().describe('The whole definition, with its kind and name') }),

  async propose(ctx, { yaml }) {
    requireRole(ctx.actor, 'builder');
    const after = readOne(yaml);
    const { kind, name } = after;
    const row =
      (await queryDefinitions(ctx.db.manager, ctx.actor)
        .andWhere({ namespace: namespaceOf(kind), name })
        .getOne()) ?? undefined;
    const before = row ? await latestOf(ctx.db.manager, row) : null;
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
        summary: `${row ? 'Change' : 'Create'} the ${kind} ${name}`,
        notes: [...(await warningsOf(ctx, yaml)), ...notes, ...trustNote(row)],
      },
      basis: basisOf(row) + state,
      subjects: row && [row],
      refusal,
      carryOut: (joined) => save(joined, yaml, after, row?.latestVersion ?? 0),
    };
  },
});
