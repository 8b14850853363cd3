import { MailDeferred, NoAnswer, RequestRefused, SlackRefusal } from '@forge/clients';
import { ForgeError, LIMITS, ValueError, WORDS_WITHHELD } from '@forge/domain';
import { beginSend, endSend, type OpenSend, type Platform } from '@forge/services';
import { openChannel, openMail } from './channels';

const FIRST_DELAY_MS = 1000;
const LONGEST_DELAY_MS = 3600_000;

export function delayBeforeResend(attempts: number, { retryAfterMs = 0 }: NoAnswer): number {
  return Math.min(Math.max(FIRST_DELAY_MS * 3 ** (attempts - 1), retryAfterMs), LONGEST_DELAY_MS);
}

async function transmit(platform: Platform, send: OpenSend, signal: AbortSignal): Promise<void> {
  const { workspaceId, channel, email, message } = send;
  if (channel) {
    const text = send.untrusted && !channel.allowUntrusted ? WORDS_WITHHELD : message.text;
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
      // That a member is not in Slack is no fault of the channel's.
      const quietly = error instanceof SlackRefusal && error.code === 'users_not_found';
      return void (await endSend(platform, send, 'failed', error.message, { quietly }));
    }
    if (!(error instanceof NoAnswer)) throw error;
    const isLast = send.attempts >= LIMITS.notificationAttempts || send.event === 'test';
    const status = error.sent && (onlyOnce || isLast) ? 'unknown' : isLast ? 'failed' : 'pending';
    const deferred = error instanceof MailDeferred ? error.addresses : send.deferred;
    await endSend(platform, { ...send, deferred }, status, error.message);
    return status === 'pending' ? delayBeforeResend(send.attempts, error) : undefined;
  }
  return void (await endSend(platform, send, 'sent'));
}
