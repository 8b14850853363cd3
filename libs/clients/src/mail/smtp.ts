import { Readable } from 'node:stream';
import {
  type FileValue,
  FORGE_ID_PREFIX,
  FORGE_MAIL_HEADER,
  isLoopback,
  messageOf,
  type OutgoingMail,
  recipientsOf,
} from '@forge/domain';
import type { NodemailerError } from 'nodemailer/lib/errors';
import MailComposer from 'nodemailer/lib/mail-composer';
import { encodeWord } from 'nodemailer/lib/mime-funcs';
import { parseConnectionUrl } from 'nodemailer/lib/shared';
import SMTPConnection, { type SMTPConnectionEnvelope } from 'nodemailer/lib/smtp-connection';
import { NoAnswer, redacted, RequestRefused } from '../network';

const TIMEOUT_MS = 30_000;
/** A server may scan a message before it says that it has taken it, and giving up then leaves the outcome unknown. */
const SCAN_MS = 5 * 60_000;

export interface MailServer {
  /** smtp:// or smtps://, with any user and password. */
  url: string;
  from: string;
}

type WholeMail = Omit<OutgoingMail, 'attachments'> & {
  /** The same for each attempt, so that a receiver can drop a second copy. */
  id: string;
  attachments: (FileValue & { content: Buffer })[];
};

/** The server answered that it would not take the mail, so nobody got it. */
export class MailRefused extends RequestRefused {}

/** What the address says in its query comes before these. */
export function smtpDefaults(url: string): SMTPConnection.Options {
  const address = new URL(url);
  return {
    requireTLS: address.password !== '' && !isLoopback(address),
    connectionTimeout: TIMEOUT_MS,
    greetingTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
  };
}

/** A server may quote the login that it was sent, as it is or as it travelled. */
export function withoutLogin(url: string, said: string): string {
  const { user = '', pass = '' } = parseConnectionUrl(url).auth ?? {};
  const encoded = [`\0${user}\0${pass}`, pass, user].map((text) => Buffer.from(text).toString('base64'));
  const forms = user || pass ? [...encoded, pass, user] : [];
  return redacted(
    said,
    forms.sort((a, b) => b.length - a.length),
  );
}

/** No program that keeps to the standard answers a mail with these, and no mailbox of Forge's takes one. */
export function automaticHeaders(isReply: boolean): Record<string, string> {
  return {
    'Auto-Submitted': isReply ? 'auto-replied' : 'auto-generated',
    'X-Auto-Response-Suppress': 'OOF, AutoReply',
    [FORGE_MAIL_HEADER]: '1',
  };
}

async function compose(
  from: string,
  mail: WholeMail,
): Promise<{ sender: string; messageId: string; bytes: Buffer }> {
  const { id, to, cc, replyTo, subject, text, attachments, thread } = mail;
  const sender = new MailComposer({ from }).compile().getEnvelope().from || '';
  const messageId = `<${FORGE_ID_PREFIX}${id}@${sender.split('@').at(-1) || 'forge.invalid'}>`;
  const message = new MailComposer({
    ...{ from, to, cc, replyTo, text, messageId },
    // A mail client would decode an encoded word, and so show what the subject does not say.
    subject: subject.includes('=?') ? encodeWord(subject, 'B', 52) : subject,
    inReplyTo: thread?.at(-1),
    references: thread,
    headers: automaticHeaders(thread !== undefined),
    attachments: attachments.map(({ name, mediaType, content }) => ({
      filename: name,
      // A part of these types would be read as more of the mail, and would not arrive byte for byte.
      contentType: /^(multipart|message)\//.test(mediaType) ? 'application/octet-stream' : mediaType,
      content,
    })),
  });
  return { sender, messageId, bytes: await message.compile().build() };
}

/** Connects and signs in. `work` ends by calling `done`. */
function inSession(
  url: string,
  signal: AbortSignal,
  work: (connection: SMTPConnection, done: (error?: Error | null) => void) => void,
  socketTimeout: number = TIMEOUT_MS,
): Promise<void> {
  const { auth, ...given } = parseConnectionUrl(url);
  const connection = new SMTPConnection({ ...smtpDefaults(url), socketTimeout, ...given });
  const ended = new AbortController();
  return new Promise<void>((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason as Error), { signal: ended.signal });
    const begin = (error?: Error | null): void =>
      error ? reject(error) : work(connection, (failure) => (failure ? reject(failure) : resolve()));
    connection.on('error', reject);
    connection.connect((error) =>
      !error && auth && connection.allowsAuth ? connection.login(auth, begin) : begin(error),
    );
  }).finally(() => {
    ended.abort();
    connection.close();
  });
}

/** Sends nothing. Rejects with the cause. */
export function checkMailServer({ url }: MailServer, signal: AbortSignal): Promise<void> {
  return inSession(url, signal, (_connection, done) => done()).catch((error: unknown) => {
    throw new Error(withoutLogin(url, messageOf(error)));
  });
}

function refusalOf(url: string, refusals: NodemailerError[]): Error {
  const each = refusals
    .map(({ recipient, response = '' }) => `${recipient} (${withoutLogin(url, response)})`)
    .join(', ');
  return refusals.some(({ responseCode = 500 }) => responseCode >= 500)
    ? new MailRefused(`The mail server refused ${each}. The mail went to nobody.`)
    : new NoAnswer(`The mail server put off ${each}. The mail went to nobody.`, false);
}

/**
 * Hands the mail over for all of its recipients or for none, and returns its Message-ID. Throws MailRefused if another
 * try will do no better, and otherwise NoAnswer.
 */
export async function sendWholeMail(
  server: MailServer,
  mail: WholeMail,
  signal: AbortSignal,
): Promise<string> {
  const { sender, messageId, bytes } = await compose(server.from, mail);
  // The connection notes in it whom the server has refused, before it asks for the message.
  const envelope: Partial<SMTPConnectionEnvelope> = {
    from: sender,
    to: recipientsOf(mail),
    size: bytes.length,
  };
  const refusals = (): NodemailerError[] => envelope.rejectedErrors ?? [];
  let handedOver = false;
  const message = new Readable({
    read(): void {
      // A server drops a message whose end it never gets.
      if (refusals().length > 0) return void this.destroy(new Error('A recipient was refused'));
      handedOver = true;
      this.push(bytes);
      this.push(null);
    },
  });

  try {
    await inSession(
      server.url,
      signal,
      (connection, done) => connection.send(envelope, message, done),
      SCAN_MS,
    );
    return messageId;
  } catch (error) {
    signal.throwIfAborted();
    const { code, command, responseCode = 0 } = error as NodemailerError;
    if (refusals().length > 0 && command !== 'MAIL FROM') throw refusalOf(server.url, refusals());
    const said = withoutLogin(server.url, messageOf(error));
    if (handedOver && !(code === 'EMESSAGE' && responseCode >= 400))
      throw new NoAnswer(`The mail server did not say whether it took the mail: ${said}`, true);
    if (responseCode >= 500 || (code === 'EMESSAGE' && responseCode === 0))
      throw new MailRefused(`The mail server refused the mail: ${said}`);
    throw new NoAnswer(`The mail was not sent: ${said}`, false);
  }
}
