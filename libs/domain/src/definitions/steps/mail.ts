import { z } from 'zod';
import { messageOf } from '../../errors';
import { readAddresses } from '../../mail/addresses';
import { objectOf, stringOf } from '../../values/json';
import { hasPlaceholder } from '../../values/template';
import { template } from '../fields';
import { type Unchecked, errorIf, type Part, templates, under } from '../parts';
import { orSingle } from '../shorthand';
import { common, heading } from './common';
import { defineStep } from './kind';

const addresses = orSingle(z.array(template.min(1)).min(1));

const message = z.strictObject({
  to: addresses
    .optional()
    .describe(
      'Addresses. A template may give a list, or text with commas or semicolons. Of `Pat <pat@example.com>`, only the address is kept. Default in a reply: the sender',
    ),
  cc: addresses.optional().describe('Written as `to` is'),
  bcc: addresses.optional().describe('Written as `to` is'),
  replyTo: addresses.optional().describe("Where answers should go, such as a mailbox's address"),
  subject: template
    .min(1)
    .optional()
    .describe(
      'One line: a line break in it becomes a space. Default in a reply: "Re:" and the subject that it answers',
    ),
  text: template.min(1).describe('Plain text'),
  attachments: orSingle(z.array(template.min(1)))
    .optional()
    .describe("[Files](files.md), or lists of them, such as `'{{input.attachments}}'`"),
  inReplyTo: template
    .min(1)
    .optional()
    .describe("A mailbox's message, such as `{{input}}`, or a message's id. The mail joins that thread"),
});
export type MailSource = z.infer<typeof message>;

function addressParts(field: string, entries: (string | undefined)[] = []): Part[] {
  return entries.flatMap((entry, index) => {
    try {
      if (entry && !hasPlaceholder(entry)) readAddresses(entry, field);
      return [];
    } catch (error) {
      return errorIf(true, [field, index], messageOf(error).replace(/^In "\w+", /, ''));
    }
  });
}

function messageParts(source: Unchecked<MailSource>): Part[] {
  return [
    ...templates([], source),
    ...(['to', 'cc', 'bcc', 'replyTo'] as const).flatMap((field) => addressParts(field, source[field])),
    ...(['to', 'subject'] as const).flatMap((field) =>
      errorIf(
        !(field in source || 'inReplyTo' in source),
        [field],
        `a mail that is no reply needs "${field}"`,
      ),
    ),
    ...(source.attachments ?? []).flatMap((entry, index) =>
      errorIf(
        entry && !hasPlaceholder(entry),
        ['attachments', index],
        'write a template that gives a file, such as {{input.attachments}}',
      ),
    ),
  ];
}

export const mail = defineStep({
  schema: z.strictObject({
    ...heading,
    mail: message.describe('Sends [a mail](mail.md#the-mail-step). The output is `{messageId}`'),
    ...common,
  }),
  parts: (step) => (step.mail ? under(['mail'], messageParts(step.mail)) : []),
  sends: true,
  summary: (step) => [objectOf(step.mail).to ?? 'A reply'].flat().map(stringOf).join(', '),
  guide:
    '`mail`: `to`, `subject` and `text`, and perhaps `cc`, `bcc` and `attachments` (files). It reaches only the domains that an admin allows. In a run that a mailbox starts, `inReplyTo: "{{input}}"` answers the sender, with no need of `to` or `subject`. The output is `{messageId}`.',
  outputFields: () => ['messageId'],
});
