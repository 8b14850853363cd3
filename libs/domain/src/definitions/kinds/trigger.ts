import { z } from 'zod';
import { ACCOUNT_NAME, accountNameOf } from '../../access/service-accounts';
import { header, jsonObject, name, template } from '../fields';
import { notifyList, notifyParts } from '../notify-list';
import { type Unchecked, type Part, reference, templates, withoutSecrets } from '../parts';
import { orShort } from '../shorthand';

const account = orShort(
  z.string().regex(ACCOUNT_NAME, 'write the name of a service account'),
  z.string(),
  accountNameOf,
);

export const triggerHead = {
  ...header,
  target: name.describe('The agent or workflow that it runs. A utility cannot be one'),
  runAs: account
    .optional()
    .describe(
      'The [service account](../operating/service-accounts.md) that its runs act as. Only an admin can set it. Default: whoever last changed it',
    ),
};

/** What triggers give their runs. */
export const triggerTail = {
  vars: jsonObject.optional().describe("Values for the target's variables"),
  message: template.optional().describe("A template for the run's input"),
  notify: notifyList.optional().describe('[Who hears](notifications.md#notification-lists) of its runs'),
};

type UncheckedTrigger = Unchecked<z.infer<z.ZodObject<typeof triggerHead & typeof triggerTail>>>;

/** `complete` is for a trigger that has no other source of values than its own `vars`. */
export function triggerParts(unchecked: UncheckedTrigger, complete: boolean): Part[] {
  const { target, vars = {}, message } = unchecked;
  // Invalid values prove nothing about what is missing.
  const known = complete && !('vars' in unchecked && !unchecked.vars);
  return [
    ...reference(['target'], 'runnable', target, { to: 'beTriggered', vars, message, complete: known }),
    ...templates(['message'], message),
    ...withoutSecrets(['vars'], vars),
    ...notifyParts(unchecked),
  ];
}
