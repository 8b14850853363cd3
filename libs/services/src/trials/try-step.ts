import {
  asGiven,
  asTrial,
  type Definition,
  eventNamesOf,
  ForgeError,
  formatPath,
  isError,
  isRunnable,
  isTrustedWrite,
  type PinnedSet,
  type PlacedStep,
  placeSteps,
  readDefinitions,
  type Runnable,
  type Step,
} from '@forge/domain';
import { requireRole } from '../access/actors';
import { recordAudit } from '../audit/record';
import { planDefinitions } from '../definitions/apply';
import type { StoredDefinition } from '../definitions/entities';
import { getDefinition, subjectOf } from '../definitions/find';
import type { Run } from '../journal/entities';
import { loadPlan } from '../journal/plan';
import type { Context } from '../platform/platform';
import { oneRow } from '../platform/sql';
import { composeRun, type RunValues } from '../runs/compose';
import { filesToGive, findFilesOfTree } from '../runs/files';
import { getWholeRun, type RunHead } from '../runs/find';
import { pinDefinitions, requireEnforceableCaps } from '../runs/pinning';
import { acceptRun } from '../runs/start';
import { findSource } from './source';

interface TrialInput extends RunValues {
  name: string;
  stepId: string;
  /** The definition as it is being edited, in YAML or JSON. Default: its draft, or else its latest version. */
  edited?: string | null;
  /** The run whose values the step reads. `vars` and `input` go over its own. */
  runId?: string | null;
  /** In place of that run's `run.files`. */
  fileIds?: string[] | null;
}

interface Chosen {
  definition: Runnable;
  place: PlacedStep<Step>;
}

function refuse(field: keyof TrialInput, message: string): never {
  throw new ForgeError('BAD_INPUT', message, { field });
}

function choose(definition: Runnable, stepId: string): Chosen {
  const place = placeSteps(definition).find(({ step }) => step.id === stepId);
  return place ? { definition, place } : refuse('stepId', `${definition.name} has no step ${stepId}.`);
}

/** It is checked as for a save, but another step's problems do not keep this one from being tried. */
async function readEdited(
  ctx: Context,
  target: StoredDefinition,
  text: string,
  stepId: string,
): Promise<Chosen> {
  const files = [{ path: 'edited', text }];
  const errors = (await planDefinitions(ctx, { files, draft: true }, 'apply')).problems.filter(isError);
  const [edited, another] = readDefinitions(files).all.map(({ definition }) => definition as Definition);
  const outside = errors.find(({ field }) => !/^(steps|finally)\[/.test(field));
  if (outside) refuse('edited', `It cannot be tried yet: ${outside.message}.`);
  if (!edited || another || !isRunnable(edited) || edited.name !== target.name)
    refuse('edited', `What is edited must be ${target.name}, and nothing else.`);
  const chosen = choose(edited, stepId);
  const own = errors.find(({ field }) => `${field}.`.startsWith(`${formatPath(chosen.place.path)}.`));
  return own ? refuse('edited', `It cannot be tried yet: ${own.message}.`) : chosen;
}

async function readNewest(
  { db }: Context,
  { id, latestVersion, draftVersion }: StoredDefinition,
): Promise<Runnable> {
  const sql = 'SELECT document FROM definition_versions WHERE definition_id = $1 AND version = $2';
  return (await oneRow<{ document: Runnable }>(db.manager, sql, [id, draftVersion ?? latestVersion]))
    .document;
}

async function findEarlier(ctx: Context, target: StoredDefinition, id: string): Promise<Run> {
  const run = await getWholeRun(ctx, id);
  if (run.definitionId === target.id && !run.part && run.trigger !== 'trial' && run.trigger !== 'replay')
    return run;
  return refuse('runId', `That is not a whole run of ${target.name}.`);
}

function requireTriable(pinned: PinnedSet, trial: Runnable): void {
  requireEnforceableCaps(pinned, trial);
  for (const [owner, step] of pinned.stepsFrom(trial)) {
    if (pinned.engineOf(owner, step) === 'runs')
      refuse('stepId', `The step ${step.id} is performed by a runtime, whose tools Forge cannot hold back.`);
    if (('call' in step ? [step.call] : pinned.coAgentsOf(owner, step)).includes(trial.name))
      refuse('stepId', `The step ${step.id} runs ${trial.name} itself, so it cannot be tried apart from it.`);
  }
}

/** Starts a run of the one step, in which nothing with a side effect is sent. It is the caller's own, and in no list. */
export async function tryStep(ctx: Context, input: TrialInput): Promise<Run> {
  const { actor } = ctx;
  requireRole(actor, 'builder');
  const target = await getDefinition(ctx, { name: input.name, drafts: true });
  const { definition, place } = input.edited
    ? await readEdited(ctx, target, input.edited, input.stepId)
    : choose(await readNewest(ctx, target), input.stepId);
  const earlier = input.runId ? await findEarlier(ctx, target, input.runId) : undefined;
  const { source = null, count = 1 } = earlier ? await findSource(ctx.db.manager, earlier.id, place) : {};

  const document = asTrial(definition, place.step);
  const pinned = await pinDefinitions(ctx, target, 'draftOrLatest', document);
  requireTriable(pinned, document);
  const fresh = composeRun(actor, pinned, target.name, {
    vars: { ...asGiven(definition.variables, earlier?.vars ?? {}), ...input.vars },
    input: input.input ?? earlier?.input,
    files: await filesToGive(ctx, input.fileIds ?? earlier?.files?.map(({ file }) => file)),
    keptFiles: earlier ? await findFilesOfTree(ctx, earlier.rootId) : [],
  });
  const trial = {
    source,
    stepIds: placeSteps(definition).map(({ step }) => step.id),
    events: eventNamesOf(definition),
  };
  const edited = {
    ...fresh,
    // It passes by whatever guards the step, so even an unchanged one is as trusted as an edit of it would be.
    trusted:
      fresh.trusted &&
      isTrustedWrite({ role: actor.role, direct: !actor.copilot && !actor.agent, base: 'trusted' }),
    trigger: 'trial' as const,
    privateTo: actor.userId,
    scheduledAt: earlier?.scheduledAt ?? null,
    position: { ...fresh.position, counts: [count] },
    rehearsal: { trial, sideEffects: false, approves: true, stubs: {} },
  };
  return acceptRun(ctx, pinned, edited, {
    after: (manager) =>
      recordAudit(manager, actor, {
        action: 'run.tried',
        subject: subjectOf(target),
        details: { step: input.stepId, run: edited.id },
      }),
  });
}

/** What a trial, or a run under it, performs. Give it only a run that the actor has been shown. */
export async function triedDocument({ db }: Context, run: RunHead): Promise<Runnable | undefined> {
  return (await loadPlan(db.manager, run.id))?.pinned.byId(run.definitionId);
}
