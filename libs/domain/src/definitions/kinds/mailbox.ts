import { z } from 'zod';
import { messageOf } from '../../errors';
import { LIMITS } from '../../limits';
import { readImapAddress } from '../../mail/imap-address';
import { formatDuration, parseDuration } from '../../values/duration';
import { duration, expression, name, wholeSecret } from '../fields';
import { defineKind } from '../kind';
import { type Unchecked, errorIf, expressionAt, type Part, reference } from '../parts';
import { triggerHead, triggerParts, triggerTail } from './trigger';

const mailboxSchema = z.strictObject({
  kind: z.literal('mailbox'),
  ...triggerHead,
  url: z
    .union([z.string().max(1000), wholeSecret])
    .describe(
      'A secret that holds `imaps://user:password@host`, perhaps with a port. `imap://` needs STARTTLS, except on loopback. In a password, write `%` as `%25`',
    ),
  auth: name
    .optional()
    .describe(
      "A [credential](credentials.md) whose token signs in (XOAUTH2). `url` is then `imaps://user@host`, written out or as a secret. The credential's `hosts` must list the host",
    ),
  folder: z
    .string()
    .regex(/^.{1,500}$/, "write a folder's name")
    .optional()
    .describe('Default: `INBOX`'),
  every: duration.optional().describe('How often Forge signs in and checks the folder. Default: `1m`'),
  filter: expression
    .optional()
    .describe('A CEL condition on the message, as `input`. Other messages start nothing'),
  ...triggerTail,
});
export type MailboxDefinition = z.infer<typeof mailboxSchema>;

function urlParts(unchecked: Unchecked<MailboxDefinition>): Part[] {
  const { url } = unchecked;
  if (typeof url !== 'string') return reference(['url', 'secret'], 'secret', url?.secret);
  try {
    return readImapAddress(url).password
      ? errorIf(true, ['url'], 'an address with a password belongs in a secret: write { secret: NAME }')
      : errorIf(
          !('auth' in unchecked),
          ['url'],
          'give "auth" too, or a secret whose address has the password',
        );
  } catch (error) {
    return errorIf(true, ['url'], messageOf(error));
  }
}

function mailboxParts(unchecked: Unchecked<MailboxDefinition>): Part[] {
  const { auth, every, filter } = unchecked;
  return [
    ...urlParts(unchecked),
    ...reference(['auth'], 'credential', auth),
    ...errorIf(
      every !== undefined && parseDuration(every) < LIMITS.shortestIntervalMs,
      ['every'],
      `the time between looks must be at least ${formatDuration(LIMITS.shortestIntervalMs)}`,
    ),
    ...expressionAt(['filter'], filter),
    ...triggerParts(unchecked, false),
  ];
}

export const mailbox = { ...defineKind(mailboxSchema, mailboxParts), reads: ['vars', 'input'] };
