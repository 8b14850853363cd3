import { z } from 'zod';
import { SITE, siteOf } from '../../access/sites';
import { LIMITS } from '../../limits';
import { spendCap } from '../fields';
import { defineKind } from '../kind';
import { errorIf } from '../parts';
import { orShort, orSingle } from '../shorthand';
import { triggerHead, triggerParts, triggerTail } from './trigger';

const site = orShort(
  z.string().max(260).regex(SITE, 'write a site such as example.com or *.example.com'),
  z.string().max(2000),
  siteOf,
);
const count = z.int().min(1).max(1_000_000);
const color = orShort(
  z.string().regex(/^#[0-9a-f]{6}$/, "write a colour such as '#4f46e5'"),
  z.string(),
  (text) =>
    text
      .trim()
      .toLowerCase()
      .replace(/^#?(?=[0-9a-f]+$)/, '#')
      .replace(/^#(.)(.)(.)$/, '#$1$1$2$2$3$3'),
);

/** Its key is kept apart, so that a copy of it is another embed. */
const embedSchema = z.strictObject({
  kind: z.literal('embed'),
  ...triggerHead,
  sites: orSingle(z.array(site).min(1).max(50)).describe('[Where it may be shown](embeds.md#sites)'),
  greeting: z.string().max(2000).optional().describe('What a visitor reads first, in Markdown'),
  starters: orSingle(z.array(z.string().min(1).max(200)).max(8))
    .optional()
    .describe('First messages to choose from'),
  vars: triggerTail.vars,
  limits: z
    .strictObject({
      messagesPerVisitor: count
        .optional()
        .describe(
          `Messages from one visitor in a day. Someone who clears their browser's storage is a new visitor. Default: ${LIMITS.defaultVisitorMessages}`,
        ),
      messagesPerDay: count
        .optional()
        .describe(
          `Messages from all visitors in a day. Past that, they are asked to come back tomorrow. Default: ${LIMITS.defaultEmbedMessages}`,
        ),
      messageChars: z
        .int()
        .min(1)
        .max(LIMITS.embedMessageChars)
        .optional()
        .describe(`The most characters in one message. Default: ${LIMITS.defaultEmbedMessageChars}`),
      spendUsdPerDay: spendCap
        .optional()
        .describe(
          'Dollars spent in a day. Past that, visitors are asked to come back tomorrow. It is a [hard cap](runs.md#cost), so it needs prices, and no runtime. Default: none, though a new embed in the console starts with 5',
        ),
    })
    .optional(),
  theme: z
    .strictObject({
      color: color.optional().describe("The chat's main colour, such as `#0f766e`"),
      mode: z
        .enum(['auto', 'light', 'dark'])
        .optional()
        .describe("Default: `auto`, as the visitor's device has it"),
      position: z
        .enum(['left', 'right'])
        .optional()
        .describe('The side of the page that its button is on. Default: `right`'),
    })
    .optional(),
});

export type EmbedDefinition = z.infer<typeof embedSchema>;

export const embed = defineKind(embedSchema, (unchecked) => [
  ...triggerParts(unchecked, true),
  ...(unchecked.starters ?? []).flatMap((starter = '', index) =>
    errorIf(
      starter.length > (unchecked.limits?.messageChars ?? Infinity),
      ['starters', index],
      'is longer than limits.messageChars allows',
    ),
  ),
]);
