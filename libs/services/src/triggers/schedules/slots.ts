import { downtimeSince, judgeSlot, slotsAfter, type SlotVerdict } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { raiseNotice } from '../../notices/raise';
import type { Posted } from '../../platform/outbox';
import { asJson, oneRow, runSql } from '../../platform/sql';
import { readOutages } from '../../platform/uptime';
import type { Trigger } from '../trigger';

const SLOTS_A_BATCH = 2000;

type Slot = SlotVerdict & { at: Date };

interface Span {
  from: Date;
  until: Date | null;
}

/** When, since `from`, the schedule had a run going or a firing that waited for its turn. */
function busySpans(manager: EntityManager, id: string, from: Date): Promise<Span[]> {
  return runSql(
    manager,
    `SELECT created_at AS "from", ended_at AS until FROM runs WHERE trigger_id = $1 AND (ended_at IS NULL OR ended_at > $2)
     UNION ALL SELECT min(created_at), NULL FROM schedule_firings WHERE trigger_id = $1 AND status = 'queued' HAVING count(*) > 0`,
    [id, from],
  );
}

/**
 * Records a batch of the slots that have come due, in order, and moves `dueAt` past them. Under the schedule's lock,
 * that is what gives each slot one row, however many firings arrive for it, and however few.
 * Returns the notice of those that were missed, to be sent after the commit.
 */
export async function recordSlots(manager: EntityManager, schedule: Trigger<'schedule'>): Promise<Posted[]> {
  const { id, document, anchorAt, dueAt, now } = schedule;
  if (!dueAt || dueAt > now) return [];
  const spans = document.overlap === 'skip' ? await busySpans(manager, id, dueAt) : [];
  let { queued } = await oneRow<{ queued: number }>(
    manager,
    `SELECT count(*)::int AS queued FROM schedule_firings WHERE trigger_id = $1 AND status = 'queued'`,
    [id],
  );

  const outages = await readOutages(manager, dueAt, now);
  const later = slotsAfter(document, anchorAt, dueAt);
  const slots: Slot[] = [];
  let at = dueAt;
  while (at <= now && slots.length < SLOTS_A_BATCH) {
    const next = new Date(later.next().value);
    const busy = spans.some(({ from, until }) => from <= at && (until === null || at < until));
    const verdict = judgeSlot(document, {
      lateMs: downtimeSince(outages, at.getTime()),
      isLatest: downtimeSince(outages, next.getTime()) === 0,
      busy,
      queued,
    });
    if (verdict.status === 'queued') queued += 1;
    slots.push({ at, ...verdict });
    at = next;
  }
  await runSql(
    manager,
    `INSERT INTO schedule_firings (trigger_id, due_at, status, reason)
     SELECT $1, at, status, reason::json FROM unnest($2::timestamptz[], $3::text[], $4::text[]) slot(at, status, reason)
     ON CONFLICT DO NOTHING`,
    [
      id,
      slots.map((slot) => slot.at),
      slots.map((slot) => slot.status),
      slots.map((slot) => asJson(slot.reason ?? undefined)),
    ],
  );
  await runSql(manager, 'UPDATE triggers SET due_at = $2 WHERE id = $1', [id, at]);
  schedule.dueAt = at;
  return announceMisses(manager, schedule, slots);
}

async function announceMisses(
  manager: EntityManager,
  { id, workspaceId }: Trigger<'schedule'>,
  slots: Slot[],
): Promise<Posted[]> {
  const missed = slots.filter(({ status }) => status === 'missed');
  const [first, last] = [missed[0], missed.at(-1)];
  if (!first || !last) return [];
  const which =
    first === last
      ? `The run due at ${first.at.toISOString()} was`
      : `${missed.length} runs, due from ${first.at.toISOString()} to ${last.at.toISOString()}, were`;
  const detail = `${which} not started. ${last.reason}`;
  return [await raiseNotice(manager, { workspaceId, triggerId: id, event: 'missed', detail })];
}

export async function recordAllSlots(
  manager: EntityManager,
  schedule: Trigger<'schedule'>,
): Promise<Posted[]> {
  const posted: Posted[] = [];
  while (schedule.dueAt && schedule.dueAt <= schedule.now)
    posted.push(...(await recordSlots(manager, schedule)));
  return posted;
}
