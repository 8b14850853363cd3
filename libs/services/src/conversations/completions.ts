import { isDeepStrictEqual } from 'node:util';
import { ForgeError, hasRole, type JsonObject, type Prelude } from '@forge/domain';
import { requireRole } from '../access/actors';
import type { StoredDefinition } from '../definitions/entities';
import { findDefinition, queryDefinitions } from '../definitions/find';
import { latestOfKinds } from '../definitions/latest';
import { requireLine } from '../platform/input';
import type { Context } from '../platform/platform';
import { declaredVariables, draftRun, requireValue } from '../runs/draft';
import type { Run } from '../runs/entities';
import { acceptRun, findByKey, pinForStart } from '../runs/start';

// For a caller who keeps the conversation itself, as OpenAI's clients do.

export interface CompletionRequest {
  name: string;
  message: string;
  prelude: Omit<Prelude, 'given'>;
  vars: JsonObject;
  /** Those of them that name a variable fill it. */
  metadata: JsonObject;
  idempotencyKey: string | undefined;
}

/** The agents and workflows that the actor can start. */
export async function listStartable(ctx: Context): Promise<StoredDefinition[]> {
  if (!hasRole(ctx.actor.role, 'member')) return [];
  const latest = await latestOfKinds(ctx, ['agent', 'workflow']);
  const ids = latest.filter(({ document }) => document.role !== 'utility').map(({ id }) => id);
  return queryDefinitions(ctx.db.manager, ctx.actor)
    .andWhere('d.id = ANY(:ids)', { ids })
    .orderBy('d.name')
    .getMany();
}

/** An ordinary run, which is the actor's own as a chat's is. */
export async function startCompletion(ctx: Context, request: CompletionRequest): Promise<Run> {
  const { actor } = ctx;
  const input = request.message;
  const prelude = { ...request.prelude, given: { ...request.metadata, ...request.vars } };
  requireRole(actor, 'member');
  const target = await findDefinition(ctx, 'runnable', request.name);
  const idempotencyKey =
    request.idempotencyKey === undefined ? null : requireLine(request.idempotencyKey, 'Idempotency-Key', 255);
  const requireSame = (run: Run): Run => {
    if (run.privateTo === actor.userId && isDeepStrictEqual([run.input, run.prelude], [input, prelude]))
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
  const draft = draftRun(actor, pinned, target.name, { input, vars });
  return requireSame(
    await acceptRun(ctx, pinned, {
      ...draft,
      trigger: 'api',
      privateTo: actor.userId,
      prelude,
      idempotencyKey,
    }),
  );
}
