import {
  ForgeError,
  hasEnded,
  isAllowedSite,
  isCapFailure,
  isCutReply,
  type Json,
  lookOf,
  type ReplyChange,
  toText,
  type TurnState,
  type VisitorChat,
  type VisitorTurn,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { derivedToken, hashToken, isLastingToken } from '../access/tokens';
import { isId, notFound } from '../platform/input';
import type { Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import { readCutReply } from '../runs/cut-reply';
import { followReply, PENDING_APPROVAL, type Reply } from '../runs/reply';
import { actorOf } from '../triggers/trigger';
import { type Embed, readEmbed } from './embed';

// What an anonymous visitor can read. Every message here is for them, so none says anything of the workspace.

const TURNS_SHOWN = 50;
const NOT_ON_THIS_SITE = 'This chat is not available on this site.';

export interface VisitorCredentials {
  key: string;
  /** From the frame's page. It names the site that the frame was opened on. */
  pass: string;
  /** Made up and kept by their browser. */
  token: string;
}

export interface Visitor {
  embed: Embed;
  id: string;
}

/** An embed that is revoked, deleted or has another key now looks like one that never was. */
export function requireServing(embed: Embed | undefined, key: string): Embed {
  if (embed && !embed.revokedAt && embed.key === key) return embed;
  throw new ForgeError('GONE', 'This chat is no longer available.');
}

/** `origin` is that of the page that it is on. Forge's own shows the preview. */
export async function openEmbed(
  { db, settings }: Platform,
  key: string,
  origin: string | undefined,
): Promise<Embed> {
  const embed = requireServing(
    /^[\w-]{1,64}$/.test(key) ? await readEmbed(db.manager, 'key', key) : undefined,
    key,
  );
  if (
    origin === undefined ||
    origin === new URL(settings.publicUrl).origin ||
    isAllowedSite(embed.document.sites, origin)
  )
    return embed;
  throw new ForgeError('FORBIDDEN', NOT_ON_THIS_SITE);
}

export function passFor({ settings }: Platform, { key }: Embed, origin: string): string {
  return `${derivedToken(settings, `embed/${key}/${origin}`)}.${Buffer.from(origin).toString('base64url')}`;
}

/** The site is checked anew each time, so that taking it off the list stops its open chats. */
export async function admitVisitor(
  platform: Platform,
  { key, pass, token }: VisitorCredentials,
): Promise<Visitor> {
  const [signature = '', site = ''] = pass.split('.');
  const origin = Buffer.from(site, 'base64url').toString();
  const embed = await openEmbed(platform, key, origin);
  if (
    !(await isLastingToken(platform, `embed/${key}/${origin}`, signature, {
      table: 'definitions',
      id: embed.id,
    }))
  )
    throw new ForgeError('FORBIDDEN', NOT_ON_THIS_SITE);
  if (!/^[\w-]{32,128}$/.test(token)) throw new ForgeError('BAD_INPUT', 'Please reload the page.');
  return { embed, id: hashToken(`${embed.id}/${token}`) };
}

/** Their latest, unless they have left it. */
export async function findVisitorConversation(
  manager: EntityManager,
  { id, embed }: Visitor,
): Promise<string | undefined> {
  const sql =
    'SELECT id FROM conversations WHERE visitor = $1 AND definition_id = $2 AND left_at IS NULL ORDER BY created_at DESC LIMIT 1';
  return (await runSql<{ id: string }>(manager, sql, [id, embed.target.id]))[0]?.id;
}

/** Their next message starts a new conversation. */
export async function leaveConversation({ db }: Platform, { id }: Visitor): Promise<void> {
  await runSql(
    db.manager,
    'UPDATE conversations SET left_at = now() WHERE visitor = $1 AND left_at IS NULL',
    [id],
  );
}

function stateOf({ status, approvalId, error }: Pick<Reply, 'status' | 'approvalId' | 'error'>): TurnState {
  if (!hasEnded(status)) return approvalId ? 'reviewing' : 'replying';
  if (isCutReply(error)) return 'cut';
  if (status === 'failed') return isCapFailure(error) ? 'limited' : 'failed';
  return status === 'succeeded' ? 'answered' : 'declined';
}

export async function readVisitorChat({ db }: Platform, visitor: Visitor): Promise<VisitorChat> {
  const runs = await runSql<Parameters<typeof stateOf>[0] & { id: string; input: Json; output: Json }>(
    db.manager,
    `SELECT id, status, error, input, CASE status WHEN 'succeeded' THEN output END AS output, ${PENDING_APPROVAL} AS "approvalId"
     FROM runs r WHERE conversation_id = $1 ORDER BY created_at DESC LIMIT ${TURNS_SHOWN}`,
    [await findVisitorConversation(db.manager, visitor)],
  );
  const turns: VisitorTurn[] = [];
  for (const run of runs) {
    // Data can hold what is not for them: an item's error, an approver's comment, an API's response.
    const reply = typeof run.output === 'string' ? run.output : await readCutReply(db.manager, run);
    turns.push({ id: run.id, message: toText(run.input), reply, state: stateOf(run) });
  }
  return { look: lookOf(visitor.embed.document), turns: turns.reverse() };
}

/** Until the reply is whole. It throws once the embed no longer serves them. */
export async function followVisitorReply(
  platform: Platform,
  credentials: VisitorCredentials,
  runId: string,
  signal: AbortSignal,
): Promise<AsyncGenerator<ReplyChange>> {
  const { id, embed } = await admitVisitor(platform, credentials);
  const sql =
    'SELECT FROM runs r JOIN conversations c ON c.id = r.conversation_id WHERE r.id = $1 AND c.visitor = $2';
  if (!isId(runId) || (await runSql(platform.db.manager, sql, [runId, id])).length === 0)
    throw notFound('message');
  const context = { ...platform, actor: actorOf(embed) };
  const refresh = (): Promise<typeof context> => admitVisitor(platform, credentials).then(() => context);
  return changesOf(await followReply({ context, refresh, signal }, runId));
}

async function* changesOf(replies: AsyncGenerator<Reply>): AsyncGenerator<ReplyChange> {
  let shown = '';
  for await (const reply of replies) {
    const text = reply.isData ? '' : reply.text || (reply.cutText ?? '');
    const keep = text.startsWith(shown) ? shown.length : 0;
    yield { state: stateOf(reply), keep, add: text.slice(keep) };
    shown = text;
  }
}
