import { z } from 'zod';
import { name } from '../fields';
import { type Unchecked, type Part, reference, warningIf } from '../parts';
import { peopleParts, readers } from '../people';

export const sharing = {
  visibility: z
    .enum(['workspace', 'private'])
    .optional()
    .describe('Default: `workspace`. With `private`, it is for its author and those in `sharedWith`'),
  sharedWith: readers
    .optional()
    .describe('[Who sees](../operating/groups.md#naming-people) a private definition, besides its author'),
};

/** A member names its plugin, and not the other way, so that a plugin never names what its reader cannot see. */
export const membership = {
  plugin: name.optional().describe('The [plugin](plugins.md#plugins) that it is a member of'),
};

export function sharingParts(
  unchecked: Unchecked<z.infer<z.ZodObject<typeof sharing & typeof membership>>>,
): Part[] {
  return [
    ...warningIf(
      unchecked.sharedWith?.length && unchecked.visibility !== 'private',
      ['sharedWith'],
      'has no effect without "visibility: private"',
    ),
    ...peopleParts(['sharedWith'], unchecked.sharedWith),
    ...reference(['plugin'], 'plugin', unchecked.plugin),
  ];
}
