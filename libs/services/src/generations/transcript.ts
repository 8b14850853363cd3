import { allStepsOf, cutText, type Effect, type Json, type RunStatus, toText } from '@forge/domain';
import { latestOfKinds } from '../definitions/latest';
import { planOf } from '../journal/plan';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { queryRuns, visibleRun } from '../runs/find';

const MESSAGES = 30;
const MESSAGE_LENGTH = 2000;
const CALLS_A_MESSAGE = 20;

/** A conversation with Forge includes what was said in it to agents. */
const within = (parameter: string): string =>
  `r.conversation_id IN (SELECT id FROM conversations WHERE ${parameter} IN (id, thread_id))`;

interface Transcript {
  text: string;
  /** The tools whose calls succeeded. */
  tools: string[];
}

/** The name of the model that answered its last message, if the workspace still defines it. */
export async function modelOfConversation(ctx: Context, conversationId: string): Promise<string | undefined> {
  const last = await queryRuns(ctx)
    .andWhere(within(':conversationId'), { conversationId })
    .orderBy('r.createdAt', 'DESC')
    .limit(1)
    .getOne();
  if (!last) return undefined;
  const { pinned, definition } = await planOf(ctx.db.manager, last);
  const asking = allStepsOf(definition).find((step) => 'prompt' in step);
  const model = asking && pinned.modelOf(definition, asking);
  const defined = await latestOfKinds(ctx, ['model']);
  return defined.find(({ document }) => document.name === model?.name)?.document.name;
}

interface MadeCall {
  runId: string;
  kind: 'tool' | 'run';
  name: string;
  status: string;
  request: Effect;
}

/** What was asked, done and answered in the latest messages of a conversation that the actor may read. */
export async function readTranscript(ctx: Context, conversationId: string): Promise<Transcript> {
  const { manager } = ctx.db;
  const messages = await runSql<{ id: string; status: RunStatus; input: Json; output: Json }>(
    manager,
    `SELECT id, status, input, output FROM runs r WHERE ${within('$1')} AND ${visibleRun('r', ctx.actor)}
     ORDER BY created_at DESC LIMIT ${MESSAGES}`,
    [conversationId],
  );
  const calls = await runSql<MadeCall>(
    manager,
    `SELECT c.* FROM unnest($1::uuid[]) id, LATERAL (
       SELECT run_id AS "runId", kind, name, status, request FROM run_calls
       WHERE run_id = id AND kind IN ('tool', 'run') AND sends > 0 ORDER BY visit, item, number LIMIT ${CALLS_A_MESSAGE}) c`,
    [messages.map(({ id }) => id)],
  );

  const shown = (value: Json, length: number = MESSAGE_LENGTH): string => cutText(toText(value), length);
  const describe = ({ name, status, request }: MadeCall): string =>
    request.type === 'run'
      ? `Handed to the agent ${name}: ${shown(request.input, 300)} (${status})`
      : `Called ${name} with ${shown('args' in request ? request.args : {}, 300)} (${status})`;
  const lines = messages
    .reverse()
    .flatMap(({ id, status, input, output }) => [
      `User: ${shown(input)}`,
      ...calls.filter(({ runId }) => runId === id).map(describe),
      `Assistant: ${status === 'succeeded' ? shown(output) : `[${status}]`}`,
    ]);
  const used = calls.filter(
    ({ kind, status, request }) => kind === 'tool' && status === 'succeeded' && 'args' in request,
  );
  return { text: lines.join('\n'), tools: [...new Set(used.map(({ name }) => name))] };
}
