import { type RecordedVisit, usesOf, WHOLE_STEP } from '@forge/domain';
import { followingOf, type RunFacts } from '@forge/services/journal';
import type { Work } from './work';

export const BEFORE_NOTES = 'Notes that earlier runs saved:\n';
export const BEFORE_SCHEMA = 'Give your final reply as JSON only, valid against this JSON Schema:\n';

/** How things stood for the real run, which is what a replayed step reads in place of how they stand. */
interface Recalled {
  run: RunFacts;
  now: Date;
  /** Undefined if the real step did not read it. */
  memory?: string;
}

/** A step that does not place the memory itself has it at the end of its instructions. */
function memoryIn({ memory, calls }: RecordedVisit): string | undefined {
  if (memory !== null) return memory;
  const [system = ''] = calls.flatMap(({ request }) => ('system' in request && request.system) || []);
  const [start, end] = [system.indexOf(BEFORE_NOTES), system.lastIndexOf(`\n\n${BEFORE_SCHEMA}`)];
  return start < 0 ? undefined : system.slice(start + BEFORE_NOTES.length, end > start ? end : undefined);
}

/** Undefined unless the run is a replay. */
export async function recall({ db, plan, ref }: Work): Promise<Recalled | undefined> {
  const following = await followingOf(db, plan);
  if (!following) return undefined;
  const { whole } = plan;
  const visit = await following.visit(db, ref);
  const then = visit?.performer ?? (await following.run(db, whole.id))?.row;

  // A step that is new happens when the last one that is not had ended.
  let now = visit?.startedAt;
  for (let number = ref.visit - 1; !now && number >= plan.run.position.visit; number--)
    now = (await following.visit(db, { ...ref, visit: number, item: WHOLE_STEP }))?.endedAt;
  now ??= ((await following.run(db, ref.runId)) ?? following.record.top).row.createdAt;
  if (!then) return { run: { ...whole, createdAt: now }, now };

  const { id, createdAt, scheduledAt, privateTo, rootDefinitionId } = then;
  const run = {
    ...whole,
    ...{ id, createdAt, scheduledAt, privateTo, rootDefinitionId },
    // An event's address is authority, so a replay has the real one only where the record may show it anyway.
    firstTryId: visit && usesOf(visit.step).events ? then.firstTryId : whole.firstTryId,
  };
  return { run, now, memory: visit && memoryIn(visit) };
}
