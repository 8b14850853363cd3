import { z } from 'zod';
import { spellPerson } from '../../access/people';
import { LIMITS } from '../../limits';
import { header } from '../fields';
import { defineKind } from '../kind';
import { isHandle } from '../people';
import { orShort, orSingle } from '../shorthand';

const member = orShort(
  z.string().refine(isHandle, 'write an email address, or account:NAME for a service account'),
  z.string(),
  spellPerson,
);

const claim = orShort(
  z
    .string()
    .max(500)
    .regex(/^[^\s\0]([^\0]*[^\s\0])?$/, "write the group's name at the provider, with no space around it"),
  z.int(),
  String,
);

const groupSchema = z.strictObject({
  kind: z.literal('group'),
  ...header,
  members: orSingle(z.array(member).max(LIMITS.groupMembers))
    .optional()
    .describe("Members' email addresses, and service accounts as `account:NAME`"),
  claim: claim.optional().describe('A group of the sign-on provider. Whoever signs on in it is a member too'),
});
export type GroupDefinition = z.infer<typeof groupSchema>;

export const group = defineKind(groupSchema, () => []);
