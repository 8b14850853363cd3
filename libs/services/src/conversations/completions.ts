import { isDeepStrictEqual } from 'node:util';
import {
  ForgeError,
  hasRole,
  isRunnable,
  type JsonObject,
  type Prelude,
  toText,
  withLoneFile,
} from '@forge/domain';
import { In, IsNull, Not, type SelectQueryBuilder } from 'typeorm';
import { requireRole } from '../access/actors';
import type { StoredDefinition } from '../definitions/entities';
import { findDefinition, queryDefinitions } from '../definitions/find';
import { findBarred, listInUse } from '../definitions/in-use';
import type { Run } from '../journal/entities';
import { isId, requireLine } from '../platform/input';
import type { Context } from '../platform/platform';
import { declaredVariables, composeRun, requireValue } from '../runs/compose';
import { queryRuns } from '../runs/find';
import { acceptRun, findByKey, pinForStart } from '../runs/start';
import { digestOf, type SentFile, type SentMessage, takeSentFiles, withoutFileNotes } from './sent-files';

// For a caller who keeps the conversation itself, as OpenAI's clients do.

export interface CompletionRequest {
  name: string;
  message: string;
  files: SentFile[];
  prelude: { system: string; messages: SentMessage[] };
  schema: JsonObject | undefined;
  vars: JsonObject;
  /** Those of them that name a variable fill it. */
  metadata: JsonObject;
  idempotencyKey: string | undefined;
}

/** The agents and workflows that the actor can start. */
export async function listStartable(ctx: Context): Promise<StoredDefinition[]> {
  if (!hasRole(ctx.actor.role, 'member')) return [];
  const inUse = await listInUse(ctx, 'runnable');
  const ids = inUse
    .filter(({ document }) => isRunnable(document) && document.role !== 'utility')
    .map(({ id }) => id);
  const barred = await findBarred(ctx, ids);
  return queryDefinitions(ctx.db.manager, ctx.actor)
    .andWhere('d.id = ANY(:ids)', { ids: ids.filter((id) => !barred.has(id)) })
    .orderBy('d.name')
    .getMany();
}

/** Those of these runs that the actor started here. */
function queryOwn(ctx: Context, runIds: string[]): SelectQueryBuilder<Run> {
  return queryRuns(ctx).andWhere({
    id: In(runIds.filter(isId)),
    privateTo: ctx.actor.userId,
    prelude: Not(IsNull()),
  });
}

function answerOf({ status, output }: Run): string {
  return status === 'succeeded' ? toText(output ?? '') : '';
}

/** What earlier requests were answered, by their runs' ids. */
export async function findAnswers(ctx: Context, runIds: string[]): Promise<Map<string, string>> {
  if (runIds.length === 0) return new Map();
  const runs = await queryOwn(ctx, runIds).select(['r.id', 'r.status', 'r.output']).getMany();
  return new Map(runs.map((run) => [run.id, answerOf(run)]));
}

/** The conversation up to an earlier request's answer. */
export async function findMessages(ctx: Context, runId: string): Promise<Prelude['messages'] | undefined> {
  const run = await queryOwn(ctx, [runId]).getOne();
  if (!run?.prelude) return undefined;
  return [
    ...run.prelude.messages,
    { role: 'user', content: toText(run.input), files: run.files ?? undefined },
    { role: 'assistant', content: answerOf(run) },
  ];
}

/** A stored message has its files' ids, and perhaps a note on one that was left out. The digest stands for those. */
function isSameRequest(stored: Prelude | null, asked: Prelude): boolean {
  const messages = stored?.messages.map(({ role, content }) => ({
    role,
    content: withoutFileNotes(content),
  }));
  const askedMessages = asked.messages.map(({ role, content }) => ({
    role,
    content: withoutFileNotes(content),
  }));
  return isDeepStrictEqual({ ...stored, messages }, { ...asked, messages: askedMessages });
}

/** An ordinary run, which is the actor's own as a chat's is. */
export async function startCompletion(
  ctx: Context,
  request: CompletionRequest,
  onCommitting: () => void,
): Promise<Run> {
  const { actor } = ctx;
  const input = request.message;
  const { system, messages: earlier } = request.prelude;
  const prelude: Prelude = {
    system,
    messages: earlier.map(({ role, content }) => ({ role, content })),
    given: { ...request.metadata, ...request.vars },
  };
  const filesDigest = digestOf([request.files, ...earlier.map(({ files }) => files)]);
  if (filesDigest) prelude.filesDigest = filesDigest;
  if (request.schema) prelude.schema = request.schema;
  requireRole(actor, 'member');
  const target = await findDefinition(ctx, 'runnable', request.name);
  const idempotencyKey =
    request.idempotencyKey === undefined ? null : requireLine(request.idempotencyKey, 'Idempotency-Key', 255);
  const requireSame = (run: Run): Run => {
    if (run.privateTo === actor.userId && run.input === input && isSameRequest(run.prelude, prelude))
      return run;
    throw new ForgeError(
      'CONFLICT',
      'That Idempotency-Key has been used for another request. Choose another.',
    );
  };
  const first = await findByKey(ctx, target.id, idempotencyKey);
  if (first) return requireSame(first);
  requireValue({ ...prelude }, 'messages');
  const pinned = await pinForStart(ctx, target);
  const vars = { ...declaredVariables(pinned.byId(target.id), request.metadata), ...request.vars };
  const { messages, ...given } = await takeSentFiles(ctx, request.files, earlier);
  const { variables } = pinned.byId(target.id);
  const newRun = composeRun(actor, pinned, target.name, {
    input,
    vars: withLoneFile(
      variables,
      vars,
      given.files.map(({ value }) => value),
    ),
    ...given,
  });
  return requireSame(
    await acceptRun(
      ctx,
      pinned,
      {
        ...newRun,
        trigger: 'api',
        privateTo: actor.userId,
        prelude: { ...prelude, messages },
        idempotencyKey,
      },
      { after: () => Promise.resolve(onCommitting()) },
    ),
  );
}
