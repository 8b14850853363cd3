import { z } from 'zod';
import { CHANNEL_TYPES } from '../../triggers/names';
import { email, header, wholeSecret } from '../fields';
import { defineKind } from '../kind';
import { errorIf, reference } from '../parts';
import { orSingle } from '../shorthand';
import { hasCredentials, httpUrl } from './connection';

const channelSchema = z.strictObject({
  kind: z.literal('channel'),
  ...header,
  type: z.enum(CHANNEL_TYPES),
  to: orSingle(z.array(email).min(1).max(50)).optional().describe('For email'),
  url: z
    .union([httpUrl, wholeSecret])
    .optional()
    .describe("For Slack and webhooks. Slack's is a credential, and must be a secret"),
  signingSecret: wholeSecret.optional().describe('For a webhook, which is signed as Standard Webhooks says'),
  allowUntrusted: z
    .boolean()
    .optional()
    .describe("Whether untrusted runs' steps may post to it. Default: false"),
});
export type ChannelDefinition = z.infer<typeof channelSchema>;

const NEEDED = { email: ['to'], slack: ['url'], webhook: ['url', 'signingSecret'] };

export const channel = defineKind(channelSchema, (draft) => {
  const { type, url, signingSecret } = draft;
  const misfits = (['to', 'url', 'signingSecret'] as const).flatMap((field) => {
    const needed = type && NEEDED[type].includes(field);
    return [
      ...errorIf(needed && !(field in draft), [], `a channel of type ${type} needs "${field}"`),
      ...errorIf(needed === false && field in draft, [field], `a channel of type ${type} has no "${field}"`),
    ];
  });
  return [
    ...misfits,
    ...errorIf(
      typeof url === 'string' && (type === 'slack' || hasCredentials(url)),
      ['url'],
      'this address is a credential: keep it with `forge secrets set NAME`, and write { secret: NAME }',
    ),
    ...reference(['url', 'secret'], 'secret', typeof url === 'object' ? url.secret : undefined),
    ...reference(['signingSecret', 'secret'], 'secret', signingSecret?.secret),
  ];
});
