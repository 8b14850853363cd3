import { z } from 'zod';
import { hasPlaceholder } from '../../values/template';
import { expression, template, timeout } from '../fields';
import { defineKind } from '../kind';
import { type Unchecked, errorIf, expressionAt, type Part, templates } from '../parts';
import { triggerHead, triggerParts, triggerTail } from './trigger';

/** Its address and its signing secret are kept apart, so that no export or diff holds them. */
const webhookSchema = z.strictObject({
  kind: z.literal('webhook'),
  ...triggerHead,
  filter: expression
    .optional()
    .describe(
      'A CEL condition on the body, as `input`, and on `headers["x-name"]`. Other deliveries start nothing',
    ),
  dedupe: z
    .strictObject({
      key: template.describe('A template that gives the key'),
      window: timeout.describe('Counted from the first delivery with that key'),
    })
    .optional()
    .describe('Deliveries with the same key, within the window of the first, get its run'),
  respond: z
    .enum(['receipt', 'output'])
    .optional()
    .describe(
      "With `output`, a sender who waits is answered with the run's output alone. Default: `receipt`",
    ),
  ...triggerTail,
});
export type WebhookDefinition = z.infer<typeof webhookSchema>;

function webhookParts(unchecked: Unchecked<WebhookDefinition>): Part[] {
  const key = unchecked.dedupe?.key;
  return [
    ...expressionAt(['filter'], unchecked.filter),
    ...templates(['dedupe', 'key'], key),
    ...errorIf(
      key === '' || (key?.startsWith('input.') && !hasPlaceholder(key)),
      ['dedupe', 'key'],
      'write a template, such as {{input.id}}',
    ),
    ...triggerParts(unchecked, false),
  ];
}

export const webhook = { ...defineKind(webhookSchema, webhookParts), reads: ['vars', 'input', 'headers'] };
