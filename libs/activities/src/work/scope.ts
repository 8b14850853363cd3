import { allStepsOf, eventNamesOf, type Json, LIMITS, type Scope, usesOf, WHOLE_STEP } from '@forge/domain';
import { eventUrl, joinNotes, readNotes } from '@forge/services';
import {
  countSkipped,
  readEnding,
  readItemValue,
  readLastError,
  readLastRun,
  readLatest,
  readPrevious,
  storeMemory,
} from '@forge/services/journal';
import { framesOf, framesOfSource, isOfEndedRun, nearest } from './frames';
import { recall } from './recalled';
import { requireAnswered } from './record';
import { undoingOf } from './undoing';
import type { Work } from './work';

const loaded = new WeakMap<Work, Promise<Scope>>();

/** What the step's templates and expressions can read. Only what they do read is fetched, and once. */
export function scopeOf(work: Work): Promise<Scope> {
  const scope = loaded.get(work) ?? load(work);
  loaded.set(work, scope);
  return scope;
}

async function load(work: Work): Promise<Scope> {
  const { db, ref, step } = work;
  const { whole, pinned, policy } = work.plan;
  const recalled = await recall(work);
  const run = recalled?.run ?? whole;
  const definition = pinned.byId(run.definitionId);
  const uses = usesOf(step);
  // A workflow that the tried step calls is an ordinary dry run.
  const trial = run.parentId ? undefined : policy.script?.trial;
  const allSteps = trial?.stepIds ?? allStepsOf(definition).map(({ id }) => id);
  // An undo reads what its step could, and that step's output.
  const undoing = await undoingOf(work);
  const frames = undoing
    ? framesOf(undoing.plan, undoing.of)
    : [...framesOf(work.plan, { ...ref, item: WHOLE_STEP }), ...(await framesOfSource(db, trial))];
  const ended = undoing ? whole.id : frames.find(isOfEndedRun)?.runId;
  const ending = ended ? await readEnding(db, ended) : undefined;
  const startedAt = run.createdAt.toISOString();
  const { settings } = work.activity.platform;
  const url = `${settings.publicUrl}/runs/${run.id}`;

  async function latest(column: 'output' | 'answer', stepIds: string[]): Promise<Record<string, Json>> {
    const found: Record<string, Json> = {};
    // A step's approval is answered before it has an output.
    for (const { runId, before } of frames)
      Object.assign(
        found,
        await readLatest(db, column, runId, before + Number(column === 'answer'), stepIds),
      );
    return found;
  }

  async function lastError(): Promise<string> {
    const own = undoing ? [] : frames.filter((frame) => !isOfEndedRun(frame));
    const error = await nearest(own, ({ runId, before, after }) => readLastError(db, runId, before, after));
    return error ?? ending?.error?.message ?? '';
  }

  const inItem = frames.find(({ item }) => item !== WHOLE_STEP);
  const memory = uses.memory ? await memoryOf(work) : '';
  if (uses.memory && !recalled) work.defer((tx) => storeMemory(tx, ref, memory));
  const scope: Scope = {
    vars: run.vars,
    config: pinned.configOf(definition),
    input: run.input,
    steps: {
      ...(await latest('output', uses.steps === 'all' ? allSteps : uses.steps)),
      ...(undoing && { [undoing.stepId]: undoing.output }),
    },
    previous: uses.previous
      ? await nearest(frames, ({ runId, before, after }) => readPrevious(db, runId, before, after))
      : undefined,
    lastRun: uses.lastRun && policy.readsMemory ? await readLastRun(db, run) : undefined,
    memory,
    error: uses.error ? await lastError() : '',
    item: uses.item && inItem ? await readItemValue(db, { ...inItem, visit: inItem.before }) : undefined,
    events: Object.fromEntries(
      (uses.events ? (trial?.events ?? eventNamesOf(definition)) : []).map((name) => [
        name,
        { url: eventUrl(settings, { ...run, name }) },
      ]),
    ),
    approvals: uses.approvals ? await latest('answer', allSteps) : {},
    run: {
      id: run.id,
      url,
      startedAt,
      scheduledAt: run.scheduledAt?.toISOString() ?? startedAt,
      files: run.files ?? [],
      ...(ending && { status: ending.status }),
    },
    visits: ref.count - (uses.visits && step.if !== undefined ? await countSkipped(db, ref) : 0),
    now: recalled?.now ?? work.visit.startedAt ?? work.claimedAt,
    ...(undoing && { output: undoing.output }),
  };
  if (recalled) {
    const read = uses.outputs === 'all' ? scope.steps : uses.outputs.map((id) => scope.steps[id]);
    requireAnswered([read, scope.previous, uses.output && scope.output]);
  }
  return scope;
}

export async function memoryOf(work: Work): Promise<string> {
  const { db, plan } = work;
  if (!plan.policy.readsMemory) return '';
  const recalled = await recall(work);
  if (recalled?.memory !== undefined) return recalled.memory;
  const { notes, cut } = await readNotes(db, plan.run, LIMITS.memoryBytes, recalled?.now);
  return (cut ? '[… older notes left out …]\n' : '') + joinNotes(notes);
}
