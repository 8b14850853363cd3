import { z } from 'zod';
import { LIMITS } from '../../limits';
import { duration, expression, identifier, json, jsonObject, template, timeout } from '../fields';
import { approvers } from '../people';
import { orShort, orSingle } from '../shorthand';

const approvalOptions = z.strictObject({
  message: template.optional().describe('A template, shown on the card'),
  form: jsonObject.optional().describe('A JSON Schema of [values to ask for](requests.md#forms)'),
  approvers: approvers
    .optional()
    .describe(
      "[Email addresses, roles, `group:NAME`, or templates that give addresses](../operating/groups.md#naming-people). Default: the run's actor and the admins",
    ),
  quorum: z
    .int()
    .min(1)
    .max(50)
    .optional()
    .describe('How many must approve. One rejection decides. Default: 1'),
  allowSelf: z.boolean().optional().describe("`false` stops the run's actor from approving"),
  eachCall: z.boolean().optional().describe('Also ask before each tool call that is not read-only'),
  timeout: timeout.optional().describe('How long people have to answer'),
  onTimeout: identifier
    .optional()
    .describe('What happens after that: `reject` (the default), `approve`, or the step to go to'),
  escalateTo: approvers.optional().describe('Asked too once the time-out passes, which then starts again'),
  remindEvery: duration
    .refine((text) => /[1-9]/.test(text), 'must be longer than zero')
    .optional()
    .describe('How often to [remind](../operating/groups.md#reminders) those who have yet to answer'),
  onReject: identifier
    .optional()
    .describe('The step to go to. Without it, a rejection ends the run as `rejected`'),
});
export type ApprovalOptions = z.infer<typeof approvalOptions>;

export const approval = z.union([z.boolean(), approvalOptions]);

const condition = {
  if: expression.optional().describe('A CEL expression'),
  when: template.min(1).optional().describe('Plain words, which the model judges'),
};

const stop = z.strictObject({
  ...condition,
  status: z.enum(['succeeded', 'failed']).optional().describe('How the run ends. Default: `succeeded`'),
  reason: template.optional().describe('A template that says why'),
});
export type Stop = z.infer<typeof stop>;

const longJump = z.strictObject({ to: identifier.describe('The step to go to'), ...condition });
const jump = orShort(longJump, z.string(), (to) => ({ to }));
export type Jump = z.infer<typeof jump>;

const retry = z.strictObject({
  attempts: z.int().min(1).max(LIMITS.retryAttempts).describe('Attempts in all, including the first'),
  delay: duration
    .optional()
    .describe('The wait before the second attempt, which then doubles each time. Default: `1s`'),
});

/** The fields that every kind of step starts with. */
export const heading = {
  id: identifier.describe('Its name, by which other steps read its output and go to it'),
  description: z.string().max(4000).optional().describe("Shown in the step's header"),
  if: expression
    .optional()
    .describe(
      'A CEL expression, tested first. When it is false, the step is [skipped](blocks.md#skipping-a-step)',
    ),
};

/** It is read as a step with no id, and with only these of the fields that every kind takes. */
export const undo = jsonObject.describe(
  'One action that [takes this step back](blocks.md#undo) if the run fails',
);
export const UNDO_OPTIONS = ['description', 'if', 'approval', 'retry', 'timeout'];

/** The fields that every kind of step takes after its own. */
export const common = {
  approval: approval
    .optional()
    .describe("[Ask a person](definitions.md#approvals) before any of the step's effects"),
  stop: orShort(stop, z.literal(true), () => ({}))
    .optional()
    .describe('[End the run](definitions.md#stopping-and-jumping) after this step'),
  goto: orSingle(z.array(jump).max(50), z.union([z.string(), z.looseObject({})]))
    .optional()
    .describe('[Where to go next](definitions.md#stopping-and-jumping)'),
  each: z
    .union([z.string().min(1), z.array(json)])
    .optional()
    .describe(
      'Do the step for [each item](definitions.md#lists) of a list, of a placeholder that holds one, or of a CEL expression that gives one',
    ),
  concurrency: z
    .int()
    .min(1)
    .max(LIMITS.concurrency)
    .optional()
    .describe(`With \`each\`: the items under way at once. Default: ${LIMITS.defaultConcurrency}`),
  onItemError: z
    .enum(['fail', 'continue'])
    .optional()
    .describe('With `each`: whether an item that fails makes the step fail. Default: `fail`'),
  retry: orShort(retry, z.int(), (attempts) => ({ attempts }))
    .optional()
    .describe('Try again after [a failure](definitions.md#failures)'),
  timeout: timeout.optional().describe('For one attempt, not counting time spent waiting for a person'),
  onError: identifier.optional().describe('The step to go to once the attempts are spent'),
  memory: z
    .union([
      z.literal('clear'),
      z.strictObject({
        write: template
          .min(1)
          .describe('A template to save, or plain words that say what the model should note'),
      }),
    ])
    .optional()
    .describe('Save to or clear [the memory](definitions.md#memory)'),
  undo: undo.optional(),
};
