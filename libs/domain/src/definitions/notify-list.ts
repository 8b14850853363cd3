import { z } from 'zod';
import { asGroup, groupIn, spellPerson } from '../access/people';
import { isPerson, RUN_NEWS } from '../triggers/names';
import { name } from './fields';
import { type Unchecked, type Part, reference } from './parts';
import { byGroup, isGroupEntry } from './people';
import { orShort, orSingle } from './shorthand';

const recipient = orShort(
  z
    .string()
    .refine(
      (text) => isGroupEntry(text) || z.regexes.email.test(text) || name.safeParse(text).success,
      "write a member's email address, group:NAME or the name of a channel",
    ),
  z.string().regex(/^[Gg]roup:/),
  spellPerson,
);

const listener = z.strictObject({
  to: recipient.describe("A member's email address, `group:NAME`, or a channel"),
  on: orSingle(z.array(z.enum(RUN_NEWS)).min(1))
    .optional()
    .describe('Default: `failed` and `waiting`'),
});
export type Listener = z.infer<typeof listener>;

export const notifyList = orSingle(
  z
    .array(
      orShort(listener, z.union([z.string(), byGroup]), (to) => ({
        to: typeof to === 'string' ? to : asGroup(to.group),
      })),
    )
    .max(100),
  z.union([z.string(), z.looseObject({})]),
);

export function notifyParts({ notify = [] }: Unchecked<{ notify: Listener[] }>): Part[] {
  return notify.flatMap(({ to } = {}, index) => {
    const path = ['notify', index, 'to'];
    if (to === undefined) return [];
    return isPerson(to) ? reference(path, 'group', groupIn(to)) : reference(path, 'channel', to);
  });
}
