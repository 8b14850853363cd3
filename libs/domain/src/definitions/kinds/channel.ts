import { z } from 'zod';
import { CHANNEL_TYPES, type ChannelType } from '../../triggers/names';
import { email, header, wholeSecret } from '../fields';
import { defineKind } from '../kind';
import { errorIf, type Part, reference } from '../parts';
import { orSingle } from '../shorthand';
import { hasCredentials, httpUrl } from './connection';

const channelSchema = z.strictObject({
  kind: z.literal('channel'),
  ...header,
  type: z.enum(CHANNEL_TYPES).describe('How it delivers. A `slackApp` can also [take decisions](slack.md)'),
  to: orSingle(z.array(email).min(1).max(50)).optional().describe('For `email`: the addresses'),
  url: z
    .union([httpUrl, wholeSecret])
    .optional()
    .describe(
      "For `webhook`, or for `slack`, where it must be a secret. For `slackApp`, the address of Slack's API, if it is not `https://slack.com/api/`",
    ),
  signingSecret: wholeSecret
    .optional()
    .describe(
      'For `webhook`, which is signed as Standard Webhooks says. For `slackApp`, what Slack signs each click with, which it sends to `/slack/interactions`',
    ),
  token: wholeSecret.optional().describe('For `slackApp`: the bot token, which starts with `xoxb-`'),
  appToken: wholeSecret
    .optional()
    .describe(
      'For `slackApp`, in place of `signingSecret`: the token for Socket Mode, which starts with `xapp-`. Each API process opens one connection, and Slack allows an app ten',
    ),
  channel: z
    .string()
    .trim()
    .min(1)
    .max(100)
    .optional()
    .describe(
      "For `slackApp`: the Slack channel's id or name. It hears of a run whose `notify` list names this channel, and takes `notify` steps",
    ),
  direct: z
    .boolean()
    .optional()
    .describe(
      'For `slackApp`: everyone who is told of an approval in this workspace also gets its card as a direct message. No list need name the channel. Default: `false`',
    ),
  allowUntrusted: z
    .boolean()
    .optional()
    .describe(
      "Untrusted runs' steps may post to it too. Without it, such a run's card in Slack has only a link. Default: `false`",
    ),
});
export type ChannelDefinition = z.infer<typeof channelSchema>;

const FIELDS = ['to', 'url', 'signingSecret', 'token', 'appToken', 'channel', 'direct'] as const;
type Field = (typeof FIELDS)[number];

/** A type needs at least one field of each list in `needs`. */
const FIELDS_OF: Record<ChannelType, { needs: Field[][]; may?: Field[] }> = {
  email: { needs: [['to']] },
  slack: { needs: [['url']] },
  slackApp: { needs: [['token'], ['signingSecret', 'appToken'], ['channel', 'direct']], may: ['url'] },
  webhook: { needs: [['url'], ['signingSecret']] },
};

function misfitsOf(type: ChannelType, unchecked: Partial<Record<Field, unknown>>): Part[] {
  const { needs, may = [] } = FIELDS_OF[type];
  const lacking = needs.filter(
    (fields) => !fields.some((field) => field in unchecked && unchecked[field] !== false),
  );
  const foreign = FIELDS.filter((field) => field in unchecked && ![...needs.flat(), ...may].includes(field));
  return [
    ...lacking.flatMap((fields) =>
      errorIf(true, [], `a channel of type ${type} needs "${fields.join('" or "')}"`),
    ),
    ...foreign.flatMap((field) => errorIf(true, [field], `a channel of type ${type} has no "${field}"`)),
  ];
}

export const channel = defineKind(channelSchema, (unchecked) => {
  const { type, url } = unchecked;
  return [
    ...(type ? misfitsOf(type, unchecked) : []),
    ...errorIf(
      typeof url === 'string' && (type === 'slack' || hasCredentials(url)),
      ['url'],
      'this address is a credential: keep it with `forge secrets set NAME`, and write { secret: NAME }',
    ),
    ...errorIf(type === 'slackApp' && typeof url === 'object', ['url'], 'write the address itself'),
    ...reference(['url', 'secret'], 'secret', typeof url === 'object' ? url.secret : undefined),
    ...(['signingSecret', 'token', 'appToken'] as const).flatMap((field) =>
      reference([field, 'secret'], 'secret', unchecked[field]?.secret),
    ),
  ];
});
