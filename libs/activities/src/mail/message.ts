import { type ImapFolder, type ParsedMessage, parseMessage } from '@forge/clients';
import {
  findOriginals,
  formatLimit,
  type KnownMessage,
  LIMITS,
  type MessageHead,
  messageOf,
  whyIgnored,
} from '@forge/domain';
import {
  type Arrival,
  type Fate,
  findKnownMessages,
  type Mailbox,
  type Platform,
  setAside,
  takeMessage,
} from '@forge/services';
import { convert } from '../converters/convert';

export interface OpenMailbox {
  platform: Platform;
  mailbox: Mailbox;
  folder: ImapFolder;
  /** The mailbox's address, and Forge's. */
  own: string[];
  signal: AbortSignal;
}

/** A `fault` is the message's own, and no other try would do better. */
type Reading = ParsedMessage | { fault: string };

/** A larger one can be made to stall or crash its parser, so it is read in a process of its own. */
const READ_IN_WORKER_BYTES = 256 * 1024;
const TOO_LARGE = { fault: `It is larger than the limit of ${formatLimit(LIMITS.mailboxMessageBytes)}.` };

/** Undefined if it has left the folder. */
export async function readMessage(
  { folder, signal }: OpenMailbox,
  { uid, size }: MessageHead,
): Promise<Reading | undefined> {
  if (size > LIMITS.mailboxMessageBytes) return TOO_LARGE;
  const source = await folder.source(uid);
  if (!source) return undefined;
  // Some servers only estimate the size.
  if (source.length > LIMITS.mailboxMessageBytes) return TOO_LARGE;
  if (source.length > READ_IN_WORKER_BYTES) {
    const reply = await convert('message', { source }, signal);
    return 'error' in reply ? { fault: `It cannot be read. ${reply.error}` } : reply.output;
  }
  return parseMessage(source).catch((error: unknown) => ({
    fault: `It cannot be read. ${messageOf(error)}`,
  }));
}

/** HTML becomes Markdown as a fetched page does, in a process of its own. */
async function textOf(
  { mail, html }: ParsedMessage,
  signal: AbortSignal,
): Promise<string | { fault: string }> {
  if (html === undefined) return mail.text;
  const page = {
    url: 'about:blank',
    bytes: Buffer.from(html),
    charset: 'utf-8',
    full: true,
    mayBeEmpty: true,
  };
  const reply = await convert('page', page, signal);
  return 'error' in reply ? { fault: `Its HTML cannot be read. ${reply.error}` } : reply.output;
}

async function findOriginal(
  { platform, folder }: OpenMailbox,
  { mailbox, place, head }: Arrival,
  digest: string,
): Promise<KnownMessage | undefined> {
  const originals = findOriginals(
    head,
    digest,
    await findKnownMessages(platform.db.manager, mailbox.id, [head.key]),
  );
  if (head.hasId || originals.length === 0) return originals[0];
  const present = new Set((await folder.heads(originals.map(({ uid }) => uid))).map(({ uid }) => uid));
  return originals.find(({ epoch, uid }) => epoch === place.epoch && !present.has(uid));
}

/** Starts the run of a message that is new, or logs why it has none. */
export async function dealWith(open: OpenMailbox, unread: Arrival, reading: Reading): Promise<void> {
  if ('fault' in reading)
    return setAside(open.platform, unread, { outcome: 'refused', reason: reading.fault });
  const { mail, attachments, digest } = reading;
  const arrival = { ...unread, digest };
  const aside = (fate: Fate): Promise<void> => setAside(open.platform, arrival, fate);

  const reason = whyIgnored(mail, open.own);
  if (reason) return aside({ outcome: 'ignored', reason });
  const original = await findOriginal(open, arrival, digest);
  if (original?.wasThere)
    return aside({ outcome: 'ignored', reason: 'It was in the folder before the mailbox was made.' });
  if (original) return aside({ outcome: 'duplicate', runId: original.runId });

  const text = await textOf(reading, open.signal);
  if (typeof text !== 'string') return aside({ outcome: 'refused', reason: text.fault });
  const receivedAt = arrival.head.receivedAt.toISOString();
  await takeMessage(open.platform, arrival, { mail: { ...mail, text, receivedAt }, attachments });
}
