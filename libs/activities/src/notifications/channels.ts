import { type Letter, postJson, RequestRefused, sendMail, signWebhook, slackMessageOf } from '@forge/clients';
import { type ChannelDefinition, type ChannelType, parseHttpUrl, redactorOf } from '@forge/domain';
import { NO_MAIL_SERVER, type OpenSend, type Platform, resolveSecrets } from '@forge/services';
import { openSlackApp } from './slack-app';

/** Makes one attempt. Throws NoAnswer if another may do better, and RequestRefused if none will. */
type Transmit = (send: OpenSend, signal: AbortSignal) => Promise<void>;

type Opener = (
  platform: Platform,
  workspaceId: string,
  channel: ChannelDefinition,
) => Promise<Transmit> | Transmit;

function letterOf({ settings }: Platform, { id, workspaceId, message }: OpenSend): Letter {
  const { title, text, path } = message;
  return { id, title, text, url: `${settings.publicUrl}${path}?workspace=${workspaceId}` };
}

export function openMail(platform: Platform, to: string[] = []): Transmit {
  const server = platform.settings.mail;
  if (!server) throw new RequestRefused(NO_MAIL_SERVER);
  return (send) => sendMail(server, send.deferred ?? to, letterOf(platform, send));
}

/** The admin who wrote the channel chose where its secrets go, and no run can change that. */
function posting(contentOf: (letter: Letter, send: OpenSend) => object): Opener {
  return async (platform, workspaceId, { url: given = '', signingSecret }) => {
    const open = async (name: string, to?: URL): Promise<string> =>
      (await resolveSecrets(platform, workspaceId, [name], { trusted: true, to })).get(name) ?? '';
    const address = typeof given === 'string' ? given : (await open(given.secret)).trim();
    if (!URL.canParse(address))
      throw new RequestRefused('The secret that its "url" names is not an address.');
    const url = parseHttpUrl(address);
    if (typeof given !== 'string') await open(given.secret, url);
    const signingKey = signingSecret && (await open(signingSecret.secret));
    const hidden = redactorOf(
      typeof given === 'string' ? [] : [address, url.pathname + url.search].filter((part) => part.length > 8),
    );

    return (send, signal) => {
      const body = JSON.stringify(contentOf(letterOf(platform, send), send));
      return postJson({
        url,
        headers: signingKey === undefined ? {} : signWebhook(signingKey, send.id, body),
        body,
        signal,
        allowed: platform.settings.outboundAllow,
        redact: (text) => hidden.text(text),
      });
    };
  };
}

const OPENERS: Record<ChannelType, Opener> = {
  email: (platform, _workspaceId, { to }) => openMail(platform, to),
  slack: posting((letter) => ({ ...slackMessageOf(letter), mrkdwn: false, unfurl_links: false })),
  async slackApp(platform, workspaceId, channel) {
    const post = await openSlackApp(platform, { workspaceId, channel });
    return (send, signal) => post(send, letterOf(platform, send), signal);
  },
  webhook: posting(({ title, text, url }, { event, createdAt, workspaceId, runId, approvalId }) => ({
    type: event,
    timestamp: createdAt,
    data: { title, text, url, workspaceId, runId, approvalId },
  })),
};

/** Does all that can fail before a message leaves. */
export async function openChannel(
  platform: Platform,
  workspaceId: string,
  channel: ChannelDefinition,
): Promise<Transmit> {
  return OPENERS[channel.type](platform, workspaceId, channel);
}
