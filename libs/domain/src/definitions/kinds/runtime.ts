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
  type: z
    .enum(RUNTIME_TYPES)
    .describe(
      "Hermes has a `url`. Codex and an ACP agent have a `command`, which is started for each turn. Codex's `args` default to `app-server`",
    ),
  url: httpUrl.optional().describe('For Hermes: its API server'),
  apiKey: wholeSecret.optional().describe('For Hermes: the key of that server'),
  ...program,
  model: z
    .string()
    .min(1)
    .max(200)
    .optional()
    .describe(
      "For Hermes and Codex: what the runtime calls the model. Default: the runtime's own. Hermes 0.19 takes only a name from its `model_routes`",
    ),
  approvalTimeout: timeout
    .optional()
    .describe(
      'How long the runtime itself waits for a permission. Default: `1m` for Hermes up to 0.19, `5m` for later ones, else for ever',
    ),
  approvalPolicy: z
    .enum(['untrusted', 'on-request', 'never'])
    .optional()
    .describe("For Codex, as it defines them. Default: Codex's own"),
  sandbox: z
    .enum(['read-only', 'workspace-write', 'danger-full-access'])
    .optional()
    .describe("For Codex, as it defines them. Default: Codex's own"),
  allowUntrusted: z
    .boolean()
    .optional()
    .describe('[Untrusted](../operating/access.md#trust) runs may use it too. Default: `false`'),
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

export const runtime = defineKind(runtimeSchema, (unchecked) => {
  const own = unchecked.type && RUNTIME_FIELDS[unchecked.type];
  return [
    ...errorIf(
      own && !(own[0] in unchecked),
      [],
      `a runtime of the type ${unchecked.type} needs "${own?.[0]}"`,
    ),
    ...PARTICULAR.flatMap((field) =>
      errorIf(
        own && field in unchecked && !own.includes(field),
        [field],
        `a runtime of the type ${unchecked.type} takes no "${field}"`,
      ),
    ),
    ...errorIf(
      hasCredentials(unchecked.url),
      ['url'],
      'put the key in "apiKey", as a secret, and not in the address',
    ),
    ...reference(['apiKey', 'secret'], 'secret', unchecked.apiKey?.secret),
    ...secretsIn('env', unchecked.env),
  ];
});
