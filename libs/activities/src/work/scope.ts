import { eventNamesOf, LIMITS, type Scope, stepsOf, usesOf } from '@forge/domain';
import { eventUrl, joinNotes, readNotes } from '@forge/services';
import { readLastError, readLastRun, readLatest, readPrevious } from '@forge/services/journal';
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
  const { run, definition, policy } = work.plan;
  const uses = usesOf(step);
  const allSteps = stepsOf(definition).map(({ id }) => id);
  const stepIds = uses.steps === 'all' ? allSteps : uses.steps;
  const startedAt = run.createdAt.toISOString();
  const { settings } = work.activity.platform;
  const url = `${settings.publicUrl}/runs/${run.id}`;
  return {
    vars: run.vars,
    input: run.input,
    steps: await readLatest(db, 'output', run.id, ref.visit, stepIds),
    previous: uses.previous ? await readPrevious(db, run.id, ref.visit) : undefined,
    lastRun: uses.lastRun && policy.readsMemory ? await readLastRun(db, run) : undefined,
    memory: uses.memory ? await memoryOf(work) : '',
    error: uses.error ? await readLastError(db, run.id, ref.visit) : '',
    item: undefined,
    events: Object.fromEntries(
      (uses.events ? eventNamesOf(definition) : []).map((name) => [
        name,
        { url: eventUrl(settings, { ...run, name }) },
      ]),
    ),
    approvals: uses.approvals ? await readLatest(db, 'answer', run.id, ref.visit + 1, allSteps) : {},
    run: { id: run.id, url, startedAt, scheduledAt: run.scheduledAt?.toISOString() ?? startedAt },
    visits: ref.count,
    now: work.visit.startedAt ?? work.claimedAt,
  };
}

export async function memoryOf({ db, plan }: Work): Promise<string> {
  if (!plan.policy.readsMemory) return '';
  const { notes, cut } = await readNotes(db, plan.run, LIMITS.memoryBytes);
  return (cut ? '[… older notes left out …]\n' : '') + joinNotes(notes);
}
