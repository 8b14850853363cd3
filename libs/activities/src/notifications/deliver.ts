import {
  type Letter,
  MailDeferred,
  NoAnswer,
  postJson,
  RequestRefused,
  sendMail,
  signWebhook,
  slackMessageOf,
} from '@forge/clients';
import {
  type ChannelDefinition,
  type ChannelType,
  ForgeError,
  LIMITS,
  parseHttpUrl,
  redactorOf,
  ValueError,
} from '@forge/domain';
import { beginSend, endSend, type OpenSend, type Platform, resolveSecrets } from '@forge/services';

const FIRST_DELAY_MS = 1000;
const LONGEST_DELAY_MS = 3600_000;

const WITHHELD = 'The run is untrusted, so its own words are not sent here.';

interface Delivery {
  platform: Platform;
  send: OpenSend;
  letter: Letter;
  signal: AbortSignal;
}

function mail({ platform, send, letter }: Delivery, to: string[] = []): Promise<void> {
  if (!platform.settings.mail)
    throw new RequestRefused('Forge has no mail server. The operator sets FORGE_SMTP_URL.');
  return sendMail(platform.settings.mail, send.deferred ?? to, letter);
}

/** The admin who wrote the channel chose where its secrets go, and no run can change that. */
async function post(
  { platform, send, letter, signal }: Delivery,
  channel: ChannelDefinition,
  content: object,
): Promise<void> {
  const open = async (name: string, to?: URL): Promise<string> =>
    (await resolveSecrets(platform, send.workspaceId, [name], { trusted: true, to })).get(name) ?? '';
  const { url: given = '', signingSecret } = channel;
  const address = typeof given === 'string' ? given : (await open(given.secret)).trim();
  if (!URL.canParse(address)) throw new RequestRefused('The secret that its "url" names is not an address.');
  const url = parseHttpUrl(address);
  if (typeof given !== 'string') await open(given.secret, url);

  const body = JSON.stringify(content);
  const headers = signingSecret ? signWebhook(await open(signingSecret.secret), letter.id, body) : {};
  const hidden = redactorOf(
    typeof given === 'string' ? [] : [address, url.pathname + url.search].filter((part) => part.length > 8),
  );
  await postJson({
    url,
    headers,
    body,
    signal,
    allowed: platform.settings.outboundAllow,
    redact: (text) => hidden.text(text),
  });
}

const SENDERS: Record<ChannelType, (delivery: Delivery, channel: ChannelDefinition) => Promise<void>> = {
  email: (delivery, { to }) => mail(delivery, to),
  slack: (delivery, channel) => post(delivery, channel, slackMessageOf(delivery.letter)),
  webhook(delivery, channel) {
    const { event, createdAt, runId, approvalId, workspaceId } = delivery.send;
    const { title, text, url } = delivery.letter;
    return post(delivery, channel, {
      type: event,
      timestamp: createdAt,
      data: { title, text, url, workspaceId, runId, approvalId },
    });
  },
};

async function transmit(platform: Platform, send: OpenSend, signal: AbortSignal): Promise<void> {
  const { id, workspaceId, channel, email, message } = send;
  const url = `${platform.settings.publicUrl}${message.path}?workspace=${workspaceId}`;
  const withheld = send.untrusted && channel && !channel.allowUntrusted;
  const letter = { id, url, title: message.title, text: withheld ? WITHHELD : message.text };
  const delivery = { platform, send, signal, letter };
  if (channel) return SENDERS[channel.type](delivery, channel);
  if (email) return mail(delivery, [email]);
  throw new RequestRefused('Its recipient has been removed.');
}

/**
 * Makes one attempt, and returns how long to wait for the next, if there is to be one. Forge's own alerts are better
 * sent twice than never. A step's message may have been approved, so it is sent again only if it did not arrive.
 */
export async function deliverSend(
  platform: Platform,
  id: string,
  signal: AbortSignal,
): Promise<number | undefined> {
  const send = await beginSend(platform, id);
  if (!send) return undefined;
  const onlyOnce = send.event === 'post';
  try {
    if (send.interrupted && onlyOnce)
      throw new NoAnswer('Its worker was lost while it was being sent.', true);
    await transmit(platform, send, signal);
  } catch (error) {
    if (error instanceof RequestRefused || error instanceof ForgeError || error instanceof ValueError) {
      return void (await endSend(platform, send, 'failed', error.message));
    }
    if (!(error instanceof NoAnswer)) throw error;
    const isLast = send.attempts >= LIMITS.notificationAttempts || send.event === 'test';
    const status = error.sent && (onlyOnce || isLast) ? 'unknown' : isLast ? 'failed' : 'pending';
    const deferred = error instanceof MailDeferred ? error.addresses : send.deferred;
    await endSend(platform, { ...send, deferred }, status, error.message);
    if (status !== 'pending') return undefined;
    return Math.min(
      Math.max(FIRST_DELAY_MS * 3 ** (send.attempts - 1), error.retryAfterMs ?? 0),
      LONGEST_DELAY_MS,
    );
  }
  return void (await endSend(platform, send, 'sent'));
}
