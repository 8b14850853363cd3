import { addressNotice, deliverSend } from './activities';
import { inPool } from './pool';

/** Below Temporal's limit of pending activities. */
const SENDS_AT_ONCE = 500;

/** Tells everyone who should hear of a notice. Each send retries by itself, so one that fails delays no other. */
export async function notify(noticeId: string): Promise<void> {
  // The sweep closes a send that Temporal has given up on.
  const send = (id: string): Promise<void> => deliverSend(id).catch(() => undefined);
  await inPool(await addressNotice(noticeId), SENDS_AT_ONCE, () => false, send);
}
