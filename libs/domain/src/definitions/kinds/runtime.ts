import { z } from 'zod';
import { header, timeout, wholeSecret } from '../fields';
import { defineKind } from '../kind';
import { errorIf, reference } from '../parts';
import { hasCredentials, httpUrl, program, secretsIn } from './connection';

export const RUNTIME_TYPES = ['hermes', 'codex', 'acp'] as const;
export type RuntimeType = (typeof RUNTIME_TYPES)[number];

const runtimeSchema = z.strictObject({
  kind: z.literal('runtime'),
  ...header,
  type: z.enum(RUNTIME_TYPES),
  url: httpUrl.optional(),
  apiKey: wholeSecret.optional(),
  ...program,
  model: z
    .string()
    .min(1)
    .max(200)
    .optional()
    .describe("What the runtime calls it. Default: the runtime's own"),
  approvalTimeout: timeout
    .optional()
    .describe(
      "How long the runtime itself waits for a permission. Default: Hermes's own default, else for ever",
    ),
  approvalPolicy: z.enum(['untrusted', 'on-request', 'never']).optional().describe("Default: Codex's own"),
  sandbox: z
    .enum(['read-only', 'workspace-write', 'danger-full-access'])
    .optional()
    .describe("Default: Codex's own"),
  allowUntrusted: z.boolean().optional().describe('Default: false'),
});
export type RuntimeDefinition = z.infer<typeof runtimeSchema>;

type Field = keyof RuntimeDefinition;

/** The fields that only some types take. The first is required. */
export const RUNTIME_FIELDS: Record<RuntimeType, [Field, ...Field[]]> = {
  hermes: ['url', 'apiKey', 'model'],
  codex: ['command', 'args', 'env', 'cwd', 'model', 'approvalPolicy', 'sandbox'],
  acp: ['command', 'args', 'env', 'cwd'],
};

const PARTICULAR = [...new Set(Object.values(RUNTIME_FIELDS).flat())];

export const runtime = defineKind(runtimeSchema, (draft) => {
  const own = draft.type && RUNTIME_FIELDS[draft.type];
  return [
    ...errorIf(own && !(own[0] in draft), [], `a runtime of the type ${draft.type} needs "${own?.[0]}"`),
    ...PARTICULAR.flatMap((field) =>
      errorIf(
        own && field in draft && !own.includes(field),
        [field],
        `a runtime of the type ${draft.type} takes no "${field}"`,
      ),
    ),
    ...errorIf(
      hasCredentials(draft.url),
      ['url'],
      'put the key in "apiKey", as a secret, and not in the address',
    ),
    ...reference(['apiKey', 'secret'], 'secret', draft.apiKey?.secret),
    ...secretsIn('env', draft.env),
  ];
});
