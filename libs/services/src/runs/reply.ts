import {
  type Failure,
  hasEnded,
  isOpenCall,
  type Json,
  type RunEvent,
  type RunStatus,
  speakingStepOf,
  toText,
} from '@forge/domain';
import { loadPlan } from '../journal/plan';
import { follow, type Follower } from '../platform/follow';
import { notFound } from '../platform/input';
import { runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { readCutReply } from './cut-reply';

const EVENTS_AT_ONCE = 500;

/** A top-level run as someone in a chat with it sees it. */
export interface Reply {
  status: RunStatus;
  /** What the model is saying or, once the run has succeeded, its output. */
  text: string;
  /** Once it has failed: what there is of a reply that was cut. */
  cutText?: string;
  /** The output was not text, and `text` is its JSON. */
  isData?: boolean;
  /** A question that it, or a run under it, waits for. */
  approvalId: string | null;
  error: Failure | null;
  inputTokens: number;
  outputTokens: number;
}

/** SQL for `approvalId`, of the run `r`. */
export const PENDING_APPROVAL = `(SELECT id FROM approvals WHERE root_id = r.id AND status = 'pending' LIMIT 1)`;

/** The words of the latest call of the speaking step. */
class Speech {
  text = '';
  private visit?: number;
  private call?: number;

  constructor(private readonly stepId: string | undefined) {}

  hear(event: RunEvent): void {
    if (event.type === 'step.status' && event.stepId === this.stepId && event.visit !== this.visit) {
      this.visit = event.visit;
      this.call = undefined;
    } else if (event.type === 'text' && event.visit === this.visit) {
      this.text = (event.call === this.call ? this.text : '') + event.text;
      this.call = event.call;
    } else if (event.type === 'call.status' && event.visit === this.visit && event.call === this.call) {
      if (event.status !== 'succeeded' && !isOpenCall(event.status)) this.text = '';
    }
  }
}

/** For a run that the caller has been found to own. It sends at every look, at least every few seconds, until the end. */
export async function followReply(follower: Follower, runId: string): Promise<AsyncGenerator<Reply>> {
  const plan = await loadPlan(follower.context.db.manager, runId);
  if (!plan) throw notFound('run');
  const speech = new Speech(speakingStepOf(plan.definition));
  let cursor = 0;
  return follow(follower, {
    topic: topics.run(runId),
    gapMs: 20,
    async look({ db }) {
      const [run] = await runSql<Omit<Reply, 'text'> & { output: Json }>(
        db.manager,
        `SELECT status, output, error, input_tokens::float8 AS "inputTokens", output_tokens::float8 AS "outputTokens",
           ${PENDING_APPROVAL} AS "approvalId" FROM runs r WHERE id = $1`,
        [runId],
      );
      if (!run) throw notFound('run');
      const { output, ...reply } = run;
      if (hasEnded(run.status)) {
        const whole = run.status === 'succeeded' ? (output ?? '') : '';
        const cutText = await readCutReply(db.manager, { id: runId, error: run.error });
        return {
          news: { ...reply, cutText, text: toText(whole), isData: typeof whole !== 'string' },
          last: true,
        };
      }
      const sql = `SELECT seq, event FROM run_events WHERE run_id = $1 AND seq > $2 ORDER BY seq LIMIT ${EVENTS_AT_ONCE}`;
      const events = await runSql<{ seq: number; event: RunEvent }>(db.manager, sql, [runId, cursor]);
      for (const { event } of events) speech.hear(event);
      cursor = events.at(-1)?.seq ?? cursor;
      return events.length === EVENTS_AT_ONCE ? { more: true } : { news: { ...reply, text: speech.text } };
    },
  });
}
