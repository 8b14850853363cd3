import { MailDeferred, NoAnswer, RequestRefused } from '@forge/clients';
import { ForgeError, LIMITS, ValueError } from '@forge/domain';
import { beginSend, endSend, type OpenSend, type Platform } from '@forge/services';
import { openChannel, openMail } from './channels';

const FIRST_DELAY_MS = 1000;
const LONGEST_DELAY_MS = 3600_000;

const WITHHELD = 'The run is untrusted, so its own words are not sent here.';

async function transmit(platform: Platform, send: OpenSend, signal: AbortSignal): Promise<void> {
  const { workspaceId, channel, email, message } = send;
  if (channel) {
    const text = send.untrusted && !channel.allowUntrusted ? WITHHELD : message.text;
    const toChannel = await openChannel(platform, workspaceId, channel);
    return toChannel({ ...send, message: { ...message, text } }, signal);
  }
  if (email) return openMail(platform, [email])(send, signal);
  throw new RequestRefused('Its recipient has been removed.');
}

/**
 * Makes one attempt, and returns how long to wait for the next, if there is to be one. Forge's own alerts are better
 * sent twice than never. A step's message that release 1 left waiting here is sent again only if it did not arrive.
 */
export async function deliverSend(
  platform: Platform,
  id: string,
  signal: AbortSignal,
): Promise<number | undefined> {
  const send = await beginSend(platform.db.manager, id);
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
