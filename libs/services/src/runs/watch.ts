import { hasEnded } from '@forge/domain';
import type { StoredEvent } from '../journal/entities';
import { follow, followChanges, type Follower } from '../platform/follow';
import type { Context } from '../platform/platform';
import { preparedOn } from '../platform/prepared';
import { oneRow, runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { getRun, type RunHead, visibleRun } from './find';
import { readNumberCursor } from './trace';

const BATCH = 500;

interface EventsRequest {
  id: string;
  /** Default: from the first event. */
  after?: string | null;
}

export interface EventBatch {
  events: Omit<StoredEvent, 'runId'>[];
  /** Where to go on from. */
  cursor: string;
  hasMore: boolean;
  /** The run has ended, and this is the last of its events. */
  ended: boolean;
}

export async function readEvents(ctx: Context, { id, after }: EventsRequest): Promise<EventBatch> {
  // The run first: whatever it had logged by then is certain to be found.
  const run = await getRun(ctx, id);
  const from = Math.max(readNumberCursor(after), 0);
  const sql = `SELECT seq, event, at FROM run_events WHERE run_id = $1 AND seq > $2 ORDER BY seq LIMIT ${BATCH}`;
  const events = from < run.lastSeq ? await runSql<StoredEvent>(ctx.db.manager, sql, [run.id, from]) : [];
  const reached = events.at(-1)?.seq ?? from;
  const hasMore = reached < run.lastSeq;
  return { events, cursor: String(reached), hasMore, ended: hasEnded(run.status) && !hasMore };
}

/** The first batch comes at once, even if it is empty. The stream ends with the run. */
export async function followEvents(
  follower: Follower,
  request: EventsRequest,
): Promise<AsyncGenerator<EventBatch>> {
  const { id } = await getRun(follower.context, request.id);
  readNumberCursor(request.after);
  let sent: EventBatch | undefined;
  return follow(follower, {
    topic: topics.run(id),
    gapMs: 20,
    async look(ctx) {
      const batch = await readEvents(ctx, { id, after: sent?.cursor ?? request.after });
      const isNews = !sent || batch.events.length > 0 || batch.ended;
      sent = batch;
      return { news: isNews ? batch : undefined, more: batch.hasMore, last: batch.ended };
    },
  });
}

/** Sends the run once, when it has ended. Far cheaper than its events for a caller who wants only the result. */
export async function followEnd(follower: Follower, runId: string): Promise<AsyncGenerator<RunHead>> {
  const { id } = await getRun(follower.context, runId);
  return follow(follower, {
    topic: topics.runEnd(id),
    gapMs: 0,
    async look(ctx) {
      const open = await preparedOn(ctx.db.manager).query(
        'SELECT FROM runs WHERE id = $1 AND ended_at IS NULL',
        [id],
      );
      return open.length > 0 ? {} : { news: await getRun(ctx, id), last: true };
    },
  });
}

/** Only what the follower can see counts, so that a hidden run does not show even as a wake-up. */
export function followRuns(follower: Follower): AsyncGenerator<{ revision: string }> {
  return followChanges(follower, topics.runs(follower.context.actor.workspaceId), async ({ db, actor }) => {
    const visible = `FROM runs r WHERE ${visibleRun('r', actor)}`;
    const summary = await oneRow<{ revision: string }>(
      db.manager,
      `SELECT md5(concat(
         (SELECT sum(hashtextextended(r.id || r.status, 0)) ${visible} AND r.ended_at IS NULL),
         (SELECT r.id ${visible} ORDER BY r.created_at DESC, r.id DESC LIMIT 1))) AS revision`,
    );
    return summary;
  });
}
