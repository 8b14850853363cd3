import { z } from 'zod';
import { isPerson, RUN_NEWS } from '../triggers/names';
import { name } from './fields';
import { type Draft, type Part, reference } from './parts';
import { orShort, orSingle } from './shorthand';

const recipient = z
  .string()
  .refine(
    (text) => (isPerson(text) ? z.regexes.email.test(text) : name.safeParse(text).success),
    "write a member's email address or the name of a channel",
  );

const listener = z.strictObject({
  to: recipient.describe("A member's email address, or a channel"),
  on: orSingle(z.array(z.enum(RUN_NEWS)).min(1))
    .optional()
    .describe('Default: failed and waiting'),
});
export type Listener = z.infer<typeof listener>;

export const notifyList = orSingle(
  z.array(orShort(listener, z.string(), (to) => ({ to }))).max(100),
  z.union([z.string(), z.looseObject({})]),
);

export function notifyParts({ notify = [] }: Draft<{ notify: Listener[] }>): Part[] {
  return notify.flatMap(({ to } = {}, index) =>
    to === undefined || isPerson(to) ? [] : reference(['notify', index, 'to'], 'channel', to),
  );
}
